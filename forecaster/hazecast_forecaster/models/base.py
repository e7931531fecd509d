"""The one contract of baselines and networks: fit to parameters, load them, predict from a panel."""

import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from hazecast.aqi import StandardChoice
from hazecast_forecaster.data.panel import Array, Panel
from hazecast_forecaster.postprocess.daily_distribution import DayErrors

Parameters: TypeAlias = dict[str, Array]


class Hyperparameters(NamedTuple):
    """The five settings that `hazecast tune` searches, for a network or for one of its branches."""

    filters: int
    units: int
    learning_rate: float
    dropout: float
    # The paper's epochs, as a multiple of Training.steps.
    length: float

    @classmethod
    def of(
        cls, filters: float, units: float, learning_rate: float, dropout: float, length: float
    ) -> "Hyperparameters":
        return cls(round(filters), round(units), learning_rate, dropout, length)


# By branch.
Hypers: TypeAlias = Mapping[str, Hyperparameters]


@dataclass(frozen=True)
class TrainingOptions:
    """Steps, not seconds, so that a run repeats on a busy machine."""

    seed: int
    steps: int
    stl_period_hours: int = 24
    # The standard whose daily index is calibrated.
    standard: StandardChoice = "cn"
    # By network. One that is not here has its defaults.
    tuned: Mapping[str, Hypers] = field(default_factory=dict)
    # Called with the share of a network's training that is done.
    on_progress: Callable[[float], None] = lambda share: None


@dataclass
class Prediction:
    # [station, pollutant, lead, quantile]. Never negative, and the quantiles never cross.
    quantiles: Array
    # Why the model will not answer, as a mask of [station, pollutant] for each reason.
    declined: dict[str, Array] = field(default_factory=dict)
    # [lead]: where it used the weather forecast.
    used_weather: Array | bool = False
    day_errors: DayErrors | None = None


Predictor: TypeAlias = Callable[[Panel], Prediction]


class Model(Protocol):
    @property
    def fallbacks(self) -> tuple[str, ...]:
        """The models to ask, in order, where this one declines."""

    @property
    def takes_future_weather(self) -> bool: ...

    def fit(self, history: Panel, training: TrainingOptions) -> Parameters: ...

    def load(self, parameters: Parameters) -> Predictor:
        """The predictor takes the CONTEXT_HOURS that end at the origin."""


def pack(parameters: Parameters) -> bytes:
    """NumPy's .npz format, without pickles."""
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **parameters)
    return buffer.getvalue()


def unpack(packed: bytes) -> Parameters:
    with np.load(io.BytesIO(packed), allow_pickle=False) as archive:
        return dict(archive)


def nested(name: str, parameters: Parameters) -> Parameters:
    """For a model that holds other models."""
    return {f"{name}.{key}": value for key, value in parameters.items()}


def unnested(name: str, parameters: Parameters) -> Parameters:
    prefix = f"{name}."
    return {key.removeprefix(prefix): value for key, value in parameters.items() if key.startswith(prefix)}
