"""The models by name. A new model is added here, and to `ModelName` in hazecast.forecast.types."""

from hazecast.errors import HazecastError
from hazecast_forecaster.models.base import Model
from hazecast_forecaster.models.climatology import Climatology
from hazecast_forecaster.models.ensemble.auto import Auto
from hazecast_forecaster.models.neural.architecture import Architecture
from hazecast_forecaster.models.neural.cnn_bilstm_attention import CNN_BILSTM_ATTENTION
from hazecast_forecaster.models.neural.estimator import NeuralModel
from hazecast_forecaster.models.neural.hazenet import HAZENET
from hazecast_forecaster.models.neural.paper_baselines import PAPER_BASELINES
from hazecast_forecaster.models.neural.rnn import RNN
from hazecast_forecaster.models.neural.stl_convlstm_gru import STL_CONVLSTM_GRU
from hazecast_forecaster.models.persistence import Persistence

# The model that needs no training, and answers from the first hour of data.
BASELINE = "persistence"
AUTO = "auto"
# These repeat the season or the present, so they foresee no episode.
BASELINES = ("climatology", BASELINE)

_ARCHITECTURES = (RNN, STL_CONVLSTM_GRU, CNN_BILSTM_ATTENTION, *PAPER_BASELINES, HAZENET)


def _with_fallbacks(architecture: Architecture) -> NeuralModel:
    """Make a model of a network. One that needs past weather falls back first on the RNN, which does not."""
    if architecture.needs_past_weather:
        return NeuralModel(architecture, fallbacks=(RNN.name, *BASELINES))
    return NeuralModel(architecture, fallbacks=BASELINES)


NETWORKS = {architecture.name: _with_fallbacks(architecture) for architecture in _ARCHITECTURES}
MODELS: dict[str, Model] = {
    BASELINE: Persistence(),
    "climatology": Climatology(),
    **NETWORKS,
    AUTO: Auto(NETWORKS[HAZENET.name]),
}


def model_named(name: str) -> Model:
    """Return the model with a name that a user gave, or raise an error that lists the choices."""
    if name not in MODELS:
        raise HazecastError(f"There is no model {name!r}. Choose one of: {', '.join(MODELS)}.")
    return MODELS[name]


def network_named(name: str) -> NeuralModel:
    """Return the network with a name that a user gave, or raise an error that lists the choices."""
    if name not in NETWORKS:
        raise HazecastError(
            f"{name!r} is not a network; auto uses hazenet's. Choose one of: {', '.join(NETWORKS)}."
        )
    return NETWORKS[name]
