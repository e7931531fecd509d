"""Training and validation samples, cut on demand from one array."""

from typing import NamedTuple

import numpy as np

from hazecast.forecasts import HORIZON_HOURS
from hazecast_forecaster.features import Features
from hazecast_forecaster.panel import Array, Panel

# Every sixth week is held out, so that validation sees all seasons.
WEEK_HOURS = 7 * 24
HELD_OUT_EVERY = 6
HELD_OUT_WEEK = 2


class Batch(NamedTuple):
    stations: Array
    last_hours: Array
    # [sample, pollutant, lead], NaN where there is nothing to score.
    targets: Array


class Samples:
    """Origins and targets on one side of the split. A target on the other side counts as missing."""

    def __init__(self, history: Panel, features: Features, window_hours: int, *, held_out: bool) -> None:
        hours = np.arange(history.hours)
        ours = (hours // WEEK_HOURS % HELD_OUT_EVERY == HELD_OUT_WEEK) == held_out
        targets = np.where(ours[:, None], history.pollutants, np.nan)
        self._targets = np.pad(targets, ((0, 0), (0, HORIZON_HOURS), (0, 0)), constant_values=np.nan)
        self._anchored = features.anchored
        has_next = (features.anchored & ~np.isnan(self._targets[:, 1 : history.hours + 1])).any(axis=-1)
        self._origins = np.argwhere(has_next & (hours >= window_hours))

    def __len__(self) -> int:
        return len(self._origins)

    def draw(self, generator: np.random.Generator, size: int) -> Batch:
        stations, last_hours = self._origins[generator.integers(len(self), size=size)].T
        future = self._targets[stations[:, None], last_hours[:, None] + np.arange(1, HORIZON_HOURS + 1)]
        anchored = self._anchored[stations, last_hours]
        return Batch(stations, last_hours, np.where(anchored[..., None], future.transpose(0, 2, 1), np.nan))
