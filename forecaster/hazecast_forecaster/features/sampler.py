"""Drawing random training samples. They are cut from the history on demand, so it is held only once."""

import numpy as np

from hazecast.forecast.types import HORIZON_HOURS
from hazecast_forecaster.data.arrays import BoolArray, FloatArray, IntArray
from hazecast_forecaster.data.panel import LEADS, Panel
from hazecast_forecaster.features.encode import Features
from hazecast_forecaster.features.inputs import INPUTS, POLLUTANT_COLUMNS
from hazecast_forecaster.features.query import Query

# This share of the samples is thinned: some inputs are hidden, as at a station that lacks those sensors.
THINNED_SHARE = 0.1
# The chance that an input of a thinned sample stays visible.
_THINNED_VISIBLE_SHARE = 0.5


class Sampler:
    """The origins and targets within some hours of a history. A target outside them counts as missing."""

    def __init__(self, history: Panel, features: Features, within: BoolArray) -> None:
        targets = np.where(within[:, None], history.pollutants, np.nan)
        # [station, hour, pollutant], padded so that the last origin has a whole horizon too.
        self._targets = np.pad(targets, ((0, 0), (0, HORIZON_HOURS), (0, 0)), constant_values=np.nan)
        self._has_recent_value = features.has_recent_value
        has_next_target = ~np.isnan(self._targets[:, 1 : history.hours + 1])
        # [origin, station and last hour]
        self._origins = np.argwhere((features.has_recent_value & has_next_target).any(axis=-1))

    def __len__(self) -> int:
        return len(self._origins)

    def draw(self, generator: np.random.Generator, size: int) -> Query:
        """Draw `size` samples, with replacement."""
        stations, last_hours = self._origins[generator.integers(len(self), size=size)].T
        is_complete = generator.random((size, 1)) >= THINNED_SHARE
        survives_thinning = generator.random((size, len(INPUTS))) < _THINNED_VISIBLE_SHARE
        return Query(stations, last_hours, visible=is_complete | survives_thinning, weather_noise=generator)

    def targets(self, query: Query, leads: IntArray = LEADS) -> FloatArray:
        """Return what was observed after each origin, as [sample, pollutant, lead].

        `leads` is [lead], or [sample, lead] to give each sample its own. A target is NaN where it is missing,
        and where the sample has no recent value of that pollutant to forecast from.
        """
        hours = query.last_hours[:, None] + leads
        observed = self._targets[query.stations[:, None], hours].transpose(0, 2, 1)
        has_recent_value = self._has_recent_value[query.stations, query.last_hours]
        is_forecast = has_recent_value & query.visible[:, POLLUTANT_COLUMNS]
        return np.where(is_forecast[..., None], observed, np.nan)
