"""The models by name. TensorFlow is loaded only when a network is fitted or loaded."""

from hazecast.errors import HazecastError
from hazecast_forecaster.contract import Model
from hazecast_forecaster.models.climatology import Climatology
from hazecast_forecaster.models.network import Network
from hazecast_forecaster.models.persistence import Persistence
from hazecast_forecaster.models.rnn import PlainRnn
from hazecast_forecaster.models.stl_convlstm_gru import StlConvLstmGru

MODELS: dict[str, Model] = {
    "persistence": Persistence(),
    "climatology": Climatology(),
    "rnn": Network(PlainRnn(), fallbacks=("climatology", "persistence")),
    "stl-convlstm-gru": Network(StlConvLstmGru(), fallbacks=("rnn", "climatology", "persistence")),
}
# Persistence answers from the first hour of data.
BASELINE = "persistence"
TRAINABLE = tuple(name for name in MODELS if name != BASELINE)


def model_named(name: str) -> Model:
    if name not in MODELS:
        raise HazecastError(f"There is no model {name!r}. Choose one of: {', '.join(MODELS)}.")
    return MODELS[name]
