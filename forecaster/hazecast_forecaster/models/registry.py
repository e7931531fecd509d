"""The models by name."""

from hazecast.errors import HazecastError
from hazecast_forecaster.models.base import Model
from hazecast_forecaster.models.climatology import Climatology
from hazecast_forecaster.models.ensemble.auto import Auto
from hazecast_forecaster.models.neural.estimator import NeuralModel
from hazecast_forecaster.models.neural.hazenet import Hazenet
from hazecast_forecaster.models.neural.paper_baselines import PUBLISHED
from hazecast_forecaster.models.persistence import Persistence

# Persistence needs no training, and answers from the first hour of data.
BASELINE = "persistence"
AUTO = "auto"

# These repeat the season or the present, so they foresee no episode.
BASELINES = ("climatology", BASELINE)
NETWORKS = {
    each.name: NeuralModel(each, ("rnn", *BASELINES) if each.needs_past_weather else BASELINES)
    for each in (*PUBLISHED, Hazenet())
}
MODELS: dict[str, Model] = {
    BASELINE: Persistence(),
    "climatology": Climatology(),
    **NETWORKS,
    AUTO: Auto(NETWORKS["hazenet"]),
}


def model_named(name: str) -> Model:
    if name not in MODELS:
        raise HazecastError(f"There is no model {name!r}. Choose one of: {', '.join(MODELS)}.")
    return MODELS[name]
