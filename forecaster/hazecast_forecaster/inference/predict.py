"""A whole forecast from one origin, made the same way for the service and for a backtest."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from hazecast.aqi import StandardChoice
from hazecast.forecast.types import DayOutlook
from hazecast_forecaster.data.panel import Array, Panel
from hazecast_forecaster.inference.fallbacks import HourlyForecast, forecast
from hazecast_forecaster.models.base import Predictor
from hazecast_forecaster.postprocess.adaptive_intervals import widened
from hazecast_forecaster.postprocess.daily_outlook import case_of, city_outlook, day_outlook, forecast_days


class ForecastResult(NamedTuple):
    hourly: HourlyForecast
    # [station][day]
    station_days: list[list[DayOutlook]]
    city_days: list[DayOutlook]


def make_forecast(
    name: str,
    predictors: Mapping[str, Predictor],
    recent: Panel,
    choice: StandardChoice,
    band_factors: Array | None,
) -> ForecastResult:
    result = forecast(name, predictors, recent)
    own = result.made_by == name
    if band_factors is not None:
        np.copyto(result.quantiles, widened(result.quantiles, band_factors), where=own[..., None, None])
    # The errors of the chosen model say nothing about its fallbacks, least of all for particles.
    calibrated = own.any(axis=1) & (own | ~result.made_by.astype(bool))[:, :2].all(axis=1)
    product = ForecastResult(result, [[] for _ in recent.station_ids], [])
    for found in forecast_days(recent, result.quantiles[..., 1], choice):
        day, indices = found.day, found.stations
        case = case_of(day, recent.end, result.used_weather)
        for days, index, answered in zip(product.station_days, indices, calibrated, strict=True):
            days.append(day_outlook(index, day, case, result.day_errors if answered else None))
        product.city_days.append(
            city_outlook(found, case._replace(is_city=True), result.day_errors if own.any() else None)
        )
    return product
