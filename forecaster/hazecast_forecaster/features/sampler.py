"""The split into training and held-out weeks, and samples cut on demand from one array."""

from datetime import datetime
from typing import NamedTuple, Self

import numpy as np

from hazecast.forecast.types import HORIZON_HOURS
from hazecast.measurements.quantities import POLLUTANTS
from hazecast.times import EARLIEST, HOUR
from hazecast_forecaster.data.panel import Array, Panel
from hazecast_forecaster.features.encode import INPUTS, Features

WEEK_HOURS = 7 * 24
# In this share of training samples half the inputs are hidden, as at a station that lacks those sensors.
THINNED_SHARE = 0.1


def held_out_hours(history: Panel) -> Array:
    """Every eighth week, so that validation sees all seasons, or every fourth of a short history.

    Weeks are counted from a fixed date. The eighth ones are thus held out from every version of every
    model, and any two can be compared on them.
    """
    every = 8 if history.hours >= 32 * WEEK_HOURS else 4
    return np.asarray(_week_numbers(history) % every == 0)


def never_trained_hours(history: Panel, data_until: datetime) -> Array:
    """Those that a version with data up to `data_until` cannot have trained on."""
    is_later = np.arange(history.hours) >= (data_until - history.start) // HOUR
    return np.asarray((_week_numbers(history) % 8 == 0) | is_later)


def _week_numbers(history: Panel) -> Array:
    return np.asarray(((history.start - EARLIEST) // HOUR + np.arange(history.hours)) // WEEK_HOURS)


class Query(NamedTuple):
    """Origins to make inputs for."""

    stations: Array
    last_hours: Array
    # [sample, input]: False hides an input.
    kept: Array
    # In training, the source of errors for the future weather. Otherwise None.
    noise: np.random.Generator | None = None

    @classmethod
    def plain(cls, stations: Array, last_hours: Array) -> Self:
        return cls(stations, last_hours, np.ones((len(stations), len(INPUTS)), bool))


class Samples:
    """Origins and targets within some hours. A target outside them counts as missing."""

    def __init__(self, history: Panel, features: Features, within: Array) -> None:
        targets = np.where(within[:, None], history.pollutants, np.nan)
        self._targets = np.pad(targets, ((0, 0), (0, HORIZON_HOURS), (0, 0)), constant_values=np.nan)
        self._anchored = features.anchored
        has_next = features.anchored & ~np.isnan(self._targets[:, 1 : history.hours + 1])
        self._origins = np.argwhere(has_next.any(axis=-1))

    def __len__(self) -> int:
        return len(self._origins)

    def draw(self, generator: np.random.Generator, size: int) -> Query:
        stations, last_hours = self._origins[generator.integers(len(self), size=size)].T
        kept = (generator.random((size, 1)) >= THINNED_SHARE) | (generator.random((size, len(INPUTS))) < 0.5)
        return Query(stations, last_hours, kept, generator)

    def targets(self, query: Query, leads: Array | None = None) -> Array:
        """[sample, pollutant, lead], NaN where there is nothing to score. By default all leads."""
        hours = query.last_hours[:, None] + (np.arange(1, HORIZON_HOURS + 1) if leads is None else leads)
        known = self._anchored[query.stations, query.last_hours] & query.kept[:, : len(POLLUTANTS)]
        return np.where(
            known[..., None], self._targets[query.stations[:, None], hours].transpose(0, 2, 1), np.nan
        )
