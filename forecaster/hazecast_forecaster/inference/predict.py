"""A whole forecast from one origin, made the same way for the service and for a backtest."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from hazecast.aqi import StandardChoice
from hazecast.forecast.types import DayOutlook
from hazecast.measurements.quantities import POLLUTANTS
from hazecast_forecaster.data.arrays import BoolArray, FloatArray
from hazecast_forecaster.data.panel import Panel
from hazecast_forecaster.inference.fallbacks import HourlyForecast, forecast_hours
from hazecast_forecaster.models.base import MEDIAN, Predictor
from hazecast_forecaster.models.ensemble.weights import PARTICLES
from hazecast_forecaster.postprocess.adaptive_intervals import widened
from hazecast_forecaster.postprocess.daily_outlook import case_of, city_outlook, day_outlook, forecast_days


class ForecastResult(NamedTuple):
    """The hourly quantiles from one origin, and the daily outlooks that follow from them."""

    hourly: HourlyForecast
    # For each station of the panel, its days. Today comes first.
    station_days: list[list[DayOutlook]]
    city_days: list[DayOutlook]


def make_forecast(
    name: str,
    predictors: Mapping[str, Predictor],
    recent: Panel,
    choice: StandardChoice,
    band_factors: FloatArray | None,
) -> ForecastResult:
    """Forecast the hours and the days from the end of `recent`.

    `band_factors` is [pollutant, lead, below and above]. It widens the bands of the chosen model, but not
    those of its fallbacks.
    """
    hourly = forecast_hours(name, predictors, recent)
    by_chosen_model = hourly.made_by == name
    if band_factors is not None:
        adapted = widened(hourly.quantiles, band_factors)
        np.copyto(hourly.quantiles, adapted, where=by_chosen_model[..., None, None])

    is_calibrated = _calibrated_stations(hourly, by_chosen_model)
    city_errors = hourly.day_errors if by_chosen_model.any() else None
    station_days: list[list[DayOutlook]] = [[] for _ in recent.station_ids]
    city_days = []
    for indices in forecast_days(recent, hourly.quantiles[..., MEDIAN], choice):
        case = case_of(indices.day, recent.end, hourly.used_weather)
        for station, index in enumerate(indices.stations):
            errors = hourly.day_errors if is_calibrated[station] else None
            station_days[station].append(day_outlook(index, indices.day, case, errors))
        city_days.append(city_outlook(indices, case._replace(is_city=True), city_errors))
    return ForecastResult(hourly, station_days, city_days)


def _calibrated_stations(hourly: HourlyForecast, by_chosen_model: BoolArray) -> BoolArray:
    """Return for each station whether the daily errors of the chosen model hold for it.

    They say nothing about a fallback, least of all for particles, which decide the index on most bad days.
    """
    by_fallback = hourly.is_answered & ~by_chosen_model
    particles = [POLLUTANTS.index(pollutant) for pollutant in PARTICLES]
    return np.asarray(by_chosen_model.any(axis=1) & ~by_fallback[:, particles].any(axis=1))
