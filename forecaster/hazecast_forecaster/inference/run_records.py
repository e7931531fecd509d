"""Turning a forecast's arrays into the records that the store keeps of a run."""

from collections.abc import Callable

import numpy as np

from hazecast.forecast.types import QUANTILE_DTYPE, Outlook, WeatherUse
from hazecast.measurements.quantities import POLLUTANTS, Pollutant
from hazecast.times import HOUR
from hazecast_forecaster.data.arrays import BoolArray, hours_since_valid
from hazecast_forecaster.data.panel import Panel
from hazecast_forecaster.inference.fallbacks import HourlyForecast
from hazecast_forecaster.inference.predict import ForecastResult
from hazecast_forecaster.models.registry import MODELS
from hazecast_forecaster.postprocess.daily_outlook import monitored_at_origin
from hazecast_store.services.areas import Area
from hazecast_store.tables.forecasts import Forecast


def series_records(
    hourly: HourlyForecast, recent: Panel, area: Area, version_of: Callable[[str], int]
) -> list[Forecast]:
    """Return a record for each pollutant at each station that some model answered for."""
    hours_silent = hours_since_valid(recent.pollutants)[:, -1]
    records = []
    for station, pollutant in np.argwhere(hourly.made_by):
        series = station, pollutant
        model = hourly.made_by[series]
        observed_until = None
        if np.isfinite(hours_silent[series]):
            observed_until = recent.end - int(hours_silent[series]) * HOUR
        records.append(
            Forecast(
                station_key=area.listed_stations[station].key,
                quantity=POLLUTANTS[pollutant],
                model=model,
                version=version_of(model),
                fallback_reason=hourly.reasons[series],
                observed_until=observed_until,
                quantiles=hourly.quantiles[series].astype(QUANTILE_DTYPE).tobytes(),
            )
        )
    return records


def outlook_records(
    model: str, result: ForecastResult, recent: Panel, area: Area, offered_weather: WeatherUse
) -> dict[int, Outlook]:
    """Return, by key, the outlooks of the area and of each station that has a forecast."""
    weather = _weather_use(model, result.hourly, offered_weather)
    fallback_weather = weather
    if result.hourly.used_weather.any():
        fallback_weather = WeatherUse(absent_reason="the fallback takes no future weather")
    monitored = monitored_at_origin(recent)
    is_forecast = result.hourly.made_by.astype(bool)

    outlooks = {
        area.key: Outlook(
            days=result.city_days,
            weather=weather,
            missing=_missing(monitored[recent.counts_for_area], is_forecast[recent.counts_for_area]),
        )
    }
    for position, station in enumerate(area.listed_stations):
        if is_forecast[position].any():
            outlooks[station.key] = Outlook(
                days=result.station_days[position],
                weather=weather if model in result.hourly.made_by[position] else fallback_weather,
                missing=_missing(monitored[[position]], is_forecast[[position]]),
            )
    return outlooks


def _weather_use(model: str, hourly: HourlyForecast, offered: WeatherUse) -> WeatherUse:
    """Say how much of the offered weather forecast the model used, or why it used none."""
    if not MODELS[model].takes_future_weather:
        return WeatherUse(absent_reason=f"{model} takes no future weather")
    hours = int(hourly.used_weather.sum())
    if hours or offered.absent_reason:
        return offered.model_copy(update={"hours": hours})
    reason = f"{model} was not trained on this weather; it needs 28 days of past weather"
    return WeatherUse(absent_reason=reason)


def _missing(monitored: BoolArray, is_forecast: BoolArray) -> tuple[Pollutant, ...]:
    """Return what some of these stations monitor and none has a forecast of, from [station, pollutant]."""
    return tuple(
        name
        for column, name in enumerate(POLLUTANTS)
        if monitored[:, column].any() and not is_forecast[:, column].any()
    )
