"""Calibrating `auto` on the held-out weeks: its blends, with and without weather, and its daily errors."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

import numpy as np

from hazecast.aqi import standard_for
from hazecast.forecast.types import HORIZON_HOURS
from hazecast.times import Period
from hazecast_forecaster.data.arrays import BoolArray, FloatArray
from hazecast_forecaster.data.panel import CONTEXT_HOURS, Panel
from hazecast_forecaster.data.splits import validation_origins
from hazecast_forecaster.features.weather_errors import MAX_SHIFT_HOURS
from hazecast_forecaster.models.base import MEDIAN, TrainingOptions
from hazecast_forecaster.models.ensemble.members import EnsembleMembers, MemberForecasts
from hazecast_forecaster.models.ensemble.weights import Blend
from hazecast_forecaster.postprocess.daily_distribution import Case, DayErrors, DayPair
from hazecast_forecaster.postprocess.daily_outlook import DayIndices, case_of, forecast_days, observed_day

# The number of origins follows the `training_steps` setting, between these limits.
MIN_ORIGINS = 8
MAX_ORIGINS = 240
_STEPS_PER_ORIGIN = 4
# In a larger network, the errors at this many stations stand for all.
MAX_STATIONS = 16


class EnsembleFit(NamedTuple):
    """What `auto` learns from its members' errors."""

    without_weather: Blend
    with_weather: Blend
    day_errors: DayErrors | None

    @classmethod
    def assumed(cls, *, has_network: bool) -> "EnsembleFit":
        """Return the calibration for when there are no held-out errors."""
        blend = Blend.assumed(has_network=has_network)
        return cls(without_weather=blend, with_weather=blend, day_errors=None)


def calibrate(
    members: EnsembleMembers, history: Panel, held_out: BoolArray, options: TrainingOptions
) -> EnsembleFit:
    """Forecast from origins in the held-out hours, and fit the blends and the daily errors to what came."""
    calibrator = _Calibrator(members, history, held_out, options)
    plain_runs = calibrator.run_members(with_weather=False)
    if not plain_runs:
        # No two held-out hours in a row have data.
        return EnsembleFit.assumed(has_network=True)
    weather_runs = calibrator.run_members(with_weather=True)
    without_weather = _fit_blend(plain_runs, with_weather=False)
    with_weather = _fit_blend(weather_runs, with_weather=True)

    if calibrator.standard == "eu-2024":
        # The European index is a band, and has no scale to put a range on.
        return EnsembleFit(without_weather, with_weather, day_errors=None)
    day_pairs = [
        *calibrator.day_pairs(plain_runs, without_weather, with_weather=False),
        *calibrator.day_pairs(weather_runs, with_weather, with_weather=True),
    ]
    family, _, _ = calibrator.standard.partition("-")
    return EnsembleFit(without_weather, with_weather, DayErrors.fit(family, day_pairs))


class _HeldOutRun(NamedTuple):
    """What the members said from one origin for the sampled stations, and what was observed there."""

    origin: datetime
    members: MemberForecasts
    # [station, pollutant, lead]
    observed: FloatArray


class _Calibrator:
    """Runs the members on the held-out hours, and keeps the results for a random sample of the stations."""

    def __init__(
        self, members: EnsembleMembers, history: Panel, held_out: BoolArray, options: TrainingOptions
    ) -> None:
        self.standard = standard_for(options.standard, history.end).name
        self._members = members
        self._history = history
        self._held_out = held_out
        self._origin_limit = min(MIN_ORIGINS + options.steps // _STEPS_PER_ORIGIN, MAX_ORIGINS)
        self._generator = np.random.default_rng(options.seed)
        learned_from = np.flatnonzero(history.is_learned_from)
        self._stations = np.sort(self._generator.permutation(learned_from)[:MAX_STATIONS])
        self._sample = history.of_stations(self._stations)
        self._observed_days: dict[Period, DayIndices] = {}

    def run_members(self, *, with_weather: bool) -> list[_HeldOutRun]:
        """Ask the members at each origin. The weather is what came, early or late as a forecast might be."""
        runs = []
        for recent, observed in validation_origins(self._history, self._held_out, self._origin_limit):
            shift_hours = int(self._generator.integers(-MAX_SHIFT_HOURS, MAX_SHIFT_HOURS + 1))
            future = self._history.observed_future(recent.end, shift_hours) if with_weather else None
            members = self._members.ask(replace(recent, future=future)).members
            runs.append(
                _HeldOutRun(recent.end, members.of_stations(self._stations), observed[self._stations])
            )
        return runs

    def day_pairs(
        self, runs: Sequence[_HeldOutRun], blend: Blend, *, with_weather: bool
    ) -> Iterator[DayPair]:
        """Yield the forecast and the observed index of each day that is held out from its origin on."""
        used_weather = np.full(HORIZON_HOURS, with_weather)
        for run in runs:
            recent = self._sample.window(run.origin, CONTEXT_HOURS)
            medians = blend.quantiles(run.members)[..., MEDIAN]
            for forecast in forecast_days(recent, medians, self.standard):
                if self._is_held_out(run.origin, forecast.day.end):
                    case = case_of(forecast.day, run.origin, used_weather)
                    yield from _pairs_of_day(case, forecast, self._observed_day(forecast.day))

    def _is_held_out(self, start: datetime, end: datetime) -> bool:
        hours = self._held_out[self._history.hour_index(start) : self._history.hour_index(end)]
        return end <= self._history.end and bool(hours.all())

    def _observed_day(self, day: Period) -> DayIndices:
        if day not in self._observed_days:
            self._observed_days[day] = observed_day(self._sample, day, self.standard)
        return self._observed_days[day]


def _fit_blend(runs: Sequence[_HeldOutRun], *, with_weather: bool) -> Blend:
    members = MemberForecasts.stack([run.members for run in runs])
    return Blend.fit(members, np.stack([run.observed for run in runs]), with_weather=with_weather)


def _pairs_of_day(station_case: Case, forecast: DayIndices, observed: DayIndices) -> Iterator[DayPair]:
    """Yield the pair of the city, and that of each station, where both indices exist."""
    places = [(station_case._replace(is_city=True), forecast.area, observed.area)]
    for forecast_index, observed_index in zip(forecast.stations, observed.stations, strict=True):
        places.append((station_case, forecast_index, observed_index))
    for case, forecast_index, observed_index in places:
        if forecast_index.aqi is not None and observed_index.aqi is not None:
            yield DayPair(case, forecast.day.start, forecast=forecast_index.aqi, observed=observed_index.aqi)
