"""Fitting a blend, its bands and its daily errors to the held-out weeks, with and without weather."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from hazecast.aqi import standard_for
from hazecast.forecast.types import HORIZON_HOURS
from hazecast.times import HOUR
from hazecast_forecaster.data.panel import CONTEXT_HOURS, Array, Panel
from hazecast_forecaster.features.weather_forecast import MAX_SHIFT_HOURS
from hazecast_forecaster.models.base import Prediction, TrainingOptions
from hazecast_forecaster.models.ensemble.weights import Blend, Members
from hazecast_forecaster.postprocess.daily_distribution import Case, DayErrors, DayPair
from hazecast_forecaster.postprocess.daily_outlook import DayIndices, case_of, forecast_days, observed_day
from hazecast_forecaster.scoring.validation import rehearsals

MAX_ORIGINS = 240
# In a larger network, the errors at this many stations stand for all.
MAX_STATIONS = 16


def calibrate(
    council: Callable[[Panel], tuple[Members, Prediction]],
    history: Panel,
    held_out: Array,
    training: TrainingOptions,
) -> tuple[list[Blend], DayErrors | None]:
    """The weather is the observed one, early or late by up to MAX_SHIFT_HOURS, as a forecast might be."""
    generator = np.random.default_rng(training.seed)
    some = np.sort(generator.permutation(len(history.station_ids))[:MAX_STATIONS])
    sample = history.of_stations(some)
    standard = standard_for(training.standard, history.end).name
    observed_days = cache(lambda day: observed_day(sample, day, standard))
    blends: list[Blend] = []
    days: list[DayPair] = []
    for with_weather in (False, True):
        origins, said, seen = [], [], []
        for recent, observed in rehearsals(history, held_out, min(MAX_ORIGINS, training.steps // 4 + 8)):
            shift = int(generator.integers(-MAX_SHIFT_HOURS, MAX_SHIFT_HOURS + 1))
            members, _ = council(
                replace(recent, future=history.observed_future(recent.end, shift) if with_weather else None)
            )
            origins.append(recent.end)
            said.append(Members(members.medians[some], members.widths[some]))
            seen.append(observed[some])
        if not origins:  # no two hours in a row have data
            return [Blend.assumed(has_network=True)] * 2, None
        blends.append(
            Blend.fit(
                Members(*map(np.stack, zip(*said, strict=True))), np.stack(seen), with_weather=with_weather
            )
        )
        for origin, members in zip(origins, said, strict=True):
            for forecast in forecast_days(
                sample.window(origin, CONTEXT_HOURS), blends[-1].quantiles(members)[..., 1], standard
            ):
                hours = slice(*((moment - history.start) // HOUR for moment in (origin, forecast.day.end)))
                if forecast.day.end <= history.end and held_out[hours].all():
                    case = case_of(forecast.day, origin, np.full(HORIZON_HOURS, with_weather))
                    days += _pairs(case, forecast, observed_days(forecast.day))
    # The European index is a band, and has no scale to put a range on.
    return blends, None if standard == "eu-2024" else DayErrors.fit(standard[:2], days)


def _pairs(case: Case, forecast: DayIndices, observed: DayIndices) -> Iterator[DayPair]:
    cases = [case._replace(is_city=True), *[case] * len(forecast.stations)]
    for each, ours, real in zip(
        cases, (forecast.city, *forecast.stations), (observed.city, *observed.stations), strict=True
    ):
        if ours.aqi is not None and real.aqi is not None:
            yield DayPair(each, forecast.day.start, ours.aqi, real.aqi)
