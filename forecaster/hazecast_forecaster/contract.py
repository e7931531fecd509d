"""The one contract of baselines and networks: fit to parameters, load them, predict from a panel."""

import io
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from hazecast.errors import HazecastError
from hazecast_forecaster.panel import Array, Panel

# What a forecast is given: the four weeks before its origin.
CONTEXT_HOURS = 28 * 24

Parameters: TypeAlias = dict[str, Array]


class NotEnoughHistoryError(HazecastError):
    pass


@dataclass(frozen=True)
class Training:
    """Steps, not seconds, so that a run repeats on a busy machine."""

    seed: int
    steps: int
    on_step: Callable[[], None] = lambda: None


class Fitted(NamedTuple):
    parameters: Parameters
    skill: float | None = None


@dataclass
class Prediction:
    # [station, pollutant, lead, quantile]. Never negative, and the quantiles never cross.
    quantiles: Array
    # Why the model will not answer, as a mask of [station, pollutant] for each reason.
    declined: dict[str, Array] = field(default_factory=dict)


Predictor: TypeAlias = Callable[[Panel], Prediction]


class Model(Protocol):
    @property
    def fallbacks(self) -> tuple[str, ...]:
        """The models to ask, in order, where this one declines."""

    def fit(self, history: Panel, training: Training) -> Fitted: ...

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
