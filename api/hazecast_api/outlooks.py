"""Issued forecasts as replies. The AQI follows from the forecast concentrations, under any standard."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import groupby
from typing import Any

from hazecast.aqi.series import LOOK_BACK, Series, period_index
from hazecast.aqi.standard import Index
from hazecast.forecasts import MODEL_NAMES, SILENT_AFTER_HOURS, Quantiles, unpack_quantiles
from hazecast.quantities import POLLUTANTS, UNITS, Values
from hazecast.times import HOUR, Span, hours_between
from hazecast.weather import CREDITS
from hazecast_api.context import Context
from hazecast_api.observations import city_fields
from hazecast_api.problems import NotFoundError
from hazecast_api.replies import (
    Band,
    CityForecast,
    CityPeriod,
    ForecastDay,
    ForecastHour,
    Source,
    StationForecast,
    WeatherInput,
)
from hazecast_store import forecasts, hourly, stations
from hazecast_store.forecasts import Forecast, Run
from hazecast_store.stations import Station


class _Outlook:
    """One station's part of a run."""

    def __init__(self, context: Context, station_key: int, run: Run, rows: Iterable[Forecast]) -> None:
        self._context, self._origin = context, run.origin
        self.rows = sorted(rows, key=lambda row: POLLUTANTS.index(row.quantity))
        self.bands = {row.quantity: unpack_quantiles(row.quantiles) for row in self.rows}
        # Rolling means reach back before the origin.
        observed = hourly.between(context.connection, station_key, run.origin - LOOK_BACK, run.origin)
        self._observed = {hour.start: hour.values for hour in observed}

    def indices(self, quantile: str, periods: Sequence[Span]) -> list[Index]:
        position = Quantiles._fields.index(quantile)
        ahead: dict[datetime, Values] = {}
        for name, leads in self.bands.items():
            for lead, band in enumerate(leads):
                ahead.setdefault(self._origin + lead * HOUR, {})[name] = band[position]
        series: Series = self._observed | ahead
        return [
            period_index(self._context.standard(each.start), series, each, self.bands) for each in periods
        ]


def station_forecast(
    context: Context, station: Station, model: str | None, hours: int, issued_by: datetime
) -> StationForecast:
    run_key, run = _served_run(context, model, issued_by, station)
    outlook = _Outlook(
        context, station.key, run, forecasts.of_run(context.connection, run_key, [station.key])
    )
    periods = _hours(run, hours)
    low, median, high = (outlook.indices(quantile, periods) for quantile in Quantiles._fields)
    return StationForecast(
        id=station.id,
        sources={
            row.quantity: Source(
                model=row.model,
                version=row.version,
                fallback_reason=row.fallback_reason,
                observed_until=row.observed_until and context.local(row.observed_until),
                unit=UNITS[row.quantity],
            )
            for row in outlook.rows
        },
        hours=[
            ForecastHour(
                aqi_low=low[lead].aqi,
                aqi_high=high[lead].aqi,
                pollutants={name: Band(**leads[lead]._asdict()) for name, leads in outlook.bands.items()},
                **context.headline(median[lead], period),
            )
            for lead, period in enumerate(periods)
        ],
        **_issue_fields(context, run, outlook.rows, station.simulated),
        **_outlook_fields(context, run_key, station.key),
    )


def city_forecast(context: Context, model: str | None, hours: int, issued_by: datetime) -> CityForecast:
    run_key, run = _served_run(context, model, issued_by, None)
    known = stations.every(context.connection)
    every = forecasts.of_run(context.connection, run_key, [station.key for station in known])
    # The climatology of a silent sensor would dilute an episode.
    live = [
        row
        for row in every
        if row.observed_until and run.origin - row.observed_until <= SILENT_AFTER_HOURS * HOUR
    ]
    reported = {row.quantity for row in live}
    rows = sorted(
        [*live, *(row for row in every if row.quantity not in reported)], key=lambda row: row.station_key
    )
    outlooks = [
        _Outlook(context, key, run, own) for key, own in groupby(rows, key=lambda row: row.station_key)
    ]
    periods = _hours(run, hours)
    by_period = zip(*(outlook.indices("q50", periods) for outlook in outlooks), strict=True)
    return CityForecast(
        hours=[CityPeriod(**city_fields(context, *each)) for each in zip(by_period, periods, strict=True)],
        **_issue_fields(context, run, rows, any(station.simulated for station in known)),
        **_outlook_fields(context, run_key, stations.CITY_KEY),
    )


def check_model(model: str | None) -> None:
    if model is not None and model not in MODEL_NAMES:
        raise NotFoundError(
            "unknown_model", f"There is no such model. Choose one of: {', '.join(MODEL_NAMES)}."
        )


def _served_run(
    context: Context, model: str | None, issued_by: datetime, station: Station | None
) -> tuple[int, Run]:
    check_model(model)
    if found := forecasts.find_run(context.connection, issued_by, model, station.key if station else None):
        return found
    wanted = f"{model + ' ' if model else ''}forecast for {station.id if station else 'the city'}"
    raise NotFoundError(
        "no_forecast",
        f"No {wanted} had been issued by {context.local(issued_by).isoformat(timespec='seconds')}. "
        "The forecaster issues one once there is a full hour of data and the model is trained.",
    )


def _hours(run: Run, count: int) -> list[Span]:
    return [Span.hour(start) for start in hours_between(run.origin, run.origin + count * HOUR)]


def _observed_until(rows: Sequence[Forecast]) -> datetime | None:
    return max((row.observed_until for row in rows if row.observed_until), default=None)


def _issue_fields(context: Context, run: Run, rows: Sequence[Forecast], simulated: bool) -> dict[str, Any]:
    """The fields of replies.Issued. The last hour seen is never after the origin, so it dates both."""
    return context.labels(simulated) | {
        "model": "+".join(sorted({row.model for row in rows}, key=lambda name: (name != run.model, name))),
        "requested_model": run.model,
        "issued_at": context.local(run.issued_at),
        "origin": context.local(run.origin),
        "stale": context.is_stale(_observed_until(rows)),
    }


def _outlook_fields(context: Context, run_key: int, station_key: int) -> dict[str, Any]:
    outlook = forecasts.outlooks_of(context.connection, run_key, [station_key])[station_key]
    use = outlook.weather
    weather = WeatherInput(
        used=use.hours > 0,
        credit=" ".join(CREDITS[source] for source in use.sources if source in CREDITS) or None,
        **use.model_dump() | {"issued_at": use.issued_at and context.local(use.issued_at)},
    )
    days = [
        ForecastDay(**day.model_dump() | context.headline(day, Span(day.start, day.end)))
        for day in outlook.days
    ]
    return {"weather": weather, "days": days}
