"""The models by name."""

from hazecast.errors import HazecastError
from hazecast_forecaster.contract import Model
from hazecast_forecaster.models.auto import Auto
from hazecast_forecaster.models.climatology import Climatology
from hazecast_forecaster.models.hazenet import Hazenet
from hazecast_forecaster.models.network import Network
from hazecast_forecaster.models.persistence import Persistence
from hazecast_forecaster.models.published import PUBLISHED

# Persistence needs no training, and answers from the first hour of data.
BASELINE = "persistence"
AUTO = "auto"

# These repeat the season or the present, so they foresee no episode.
BASELINES = ("climatology", BASELINE)
NETWORKS = {
    each.name: Network(each, ("rnn", *BASELINES) if each.needs_past_weather else BASELINES)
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
