"""Issued forecasts as replies. The AQI follows from the forecast concentrations, under any standard."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from itertools import compress, groupby
from math import inf
from typing import Any

from hazecast.aqi.area_aqi import area_period_aqi
from hazecast.aqi.standard import Index
from hazecast.aqi.station_aqi import LOOK_BACK, hour_indices
from hazecast.forecast.silent_sensors import counts_for_area
from hazecast.forecast.types import MODEL_NAMES, Outlook, Quantiles, unpack_quantiles
from hazecast.geo.station import CITY_KEY, Station
from hazecast.health.freshness import is_forecast_stale
from hazecast.measurements.hourly_mean import Hour
from hazecast.measurements.quantities import POLLUTANTS, UNITS, Pollutant, Values
from hazecast.measurements.weather import CREDITS
from hazecast.times import DAY, HOUR, LATEST, Period, hours_between
from hazecast_api.aqi_replies import city_period, headline_fields
from hazecast_api.context import Context
from hazecast_api.errors import ProblemError
from hazecast_api.schemas.forecasts import (
    AllForecasts,
    CityForecast,
    ForecastDay,
    ForecastHour,
    PastForecasts,
    PastHour,
    Source,
    StationDays,
    StationForecast,
    WeatherInput,
)
from hazecast_store.services import stations
from hazecast_store.tables import forecasts, hourly_values
from hazecast_store.tables.forecasts import Forecast, Run


class _Outlook:
    """One station's part of a run."""

    def __init__(
        self, context: Context, run: Run, rows: Iterable[Forecast], observed: Mapping[datetime, Hour]
    ) -> None:
        """Rolling means reach back before the origin, into `observed`."""
        self._context, self._origin = context, run.origin
        self.rows = sorted(rows, key=lambda row: POLLUTANTS.index(row.quantity))
        self._observed = {start: hour.values for start, hour in observed.items() if start < run.origin}

    @cached_property
    def bands(self) -> dict[Pollutant, list[Quantiles]]:
        return {row.quantity: unpack_quantiles(row.quantiles) for row in self.rows}

    def indices(self, quantile: str, span: Period) -> list[Index]:
        position, starts = Quantiles._fields.index(quantile), hours_between(self._origin, span.end)
        ahead: dict[datetime, Values] = {
            start: {name: leads[lead][position] for name, leads in self.bands.items()}
            for lead, start in enumerate(starts)
        }
        return list(hour_indices(self._context.standard, self._observed | ahead, span, self.bands))

    def hours(self, span: Period) -> Iterator[dict[str, Any]]:
        """The fields of replies.ForecastHour."""
        low, median, high = (self.indices(quantile, span) for quantile in Quantiles._fields)
        for at, start in enumerate(hours_between(*span)):
            lead = (start - self._origin) // HOUR
            yield {**headline_fields(self._context, median[at], Period.hour(start))} | {
                "aqi_low": low[at].aqi,
                "aqi_high": high[at].aqi,
                "pollutants": {name: leads[lead]._asdict() for name, leads in self.bands.items()},
            }


def _observed(context: Context, station_keys: Collection[int], run: Run) -> dict[int, dict[datetime, Hour]]:
    return hourly_values.between(context.connection, station_keys, run.origin - LOOK_BACK, run.origin)


def station_forecast(
    context: Context, station: Station, model: str | None, hours: int, issued_by: datetime
) -> StationForecast:
    run_key, run = _served_run(context, model, issued_by, station)
    rows = forecasts.of_run(context.connection, run_key, [station.key])
    outlook = _Outlook(context, run, rows, _observed(context, [station.key], run)[station.key])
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
        hours=[ForecastHour(**each) for each in outlook.hours(Period(run.origin, run.origin + hours * HOUR))],
        **_issue_fields(context, run, outlook.rows, station.simulated),
        **_outlook_fields(
            context, forecasts.outlooks_of(context.connection, run_key, [station.key])[station.key]
        ),
    )


def city_forecast(context: Context, model: str | None, hours: int, issued_by: datetime) -> CityForecast:
    run_key, run = _served_run(context, model, issued_by, None)
    known = stations.list_all(context.connection)
    every = forecasts.of_run(context.connection, run_key, [station.key for station in known])
    rows = sorted(_counted(every, run), key=lambda row: row.station_key)
    span, observed = (
        Period(run.origin, run.origin + hours * HOUR),
        _observed(context, [each.key for each in known] * bool(hours), run),
    )
    by_station = groupby(rows if hours else (), key=lambda row: row.station_key)
    by_period = zip(
        *(_Outlook(context, run, own, observed[key]).indices("q50", span) for key, own in by_station),
        strict=True,
    )
    periods = map(Period.hour, hours_between(*span))
    return CityForecast(
        hours=[
            city_period(context, area_period_aqi(context.standard(period.start), indices, period))
            for indices, period in zip(by_period, periods, strict=True)
        ],
        **_issue_fields(context, run, rows, any(station.simulated for station in known)),
        **_outlook_fields(context, forecasts.outlooks_of(context.connection, run_key, [CITY_KEY])[CITY_KEY]),
    )


def _counted(series: Sequence[Forecast], run: Run) -> Iterator[Forecast]:
    for pollutant in POLLUTANTS:
        rows = [row for row in series if row.quantity == pollutant]
        silences = [(run.origin - row.observed_until) / HOUR if row.observed_until else inf for row in rows]
        yield from compress(rows, counts_for_area(silences))


def all_forecasts(context: Context, model: str | None, issued_by: datetime) -> AllForecasts:
    run_key, run = _served_run(context, model, issued_by, None)
    known = {station.key: station for station in stations.list_all(context.connection)}
    stored = forecasts.outlooks_of(context.connection, run_key, list(known))
    by_station = defaultdict(list)
    for row in forecasts.of_run(context.connection, run_key, list(known)):
        by_station[row.station_key].append(row)
    return AllForecasts(
        stations=[
            StationDays(
                id=each.id,
                **_issue_fields(context, run, by_station[key], each.simulated),
                **_outlook_fields(context, stored[key]),
            )
            for key, each in known.items()
            if key in stored
        ]
    )


def past_forecasts(context: Context, station: Station, lead: int, since: datetime) -> PastForecasts:
    """Each run speaks for the hours from its `lead` until the next run's, up to a day."""
    connection, ahead, hours = context.connection, (lead - 1) * HOUR, []
    served = forecasts.served_runs(connection, since - ahead - DAY, context.now - ahead - HOUR)
    observed = hourly_values.between(connection, [station.key], since - ahead - DAY - LOOK_BACK, context.now)[
        station.key
    ]
    for (key, run), following in zip(served, [*(run.origin for _, run in served[1:]), LATEST], strict=False):
        span = Period(
            max(run.origin + ahead, since), min(following + ahead, run.origin + ahead + DAY, context.now)
        )
        if span.start + HOUR <= span.end and (rows := forecasts.of_run(connection, key, [station.key])):
            issued = _issue_fields(context, run, rows, station.simulated)
            made = {name: issued[name] for name in ("model", "origin", "issued_at")}
            hours += [PastHour(**each, **made) for each in _Outlook(context, run, rows, observed).hours(span)]
    return PastForecasts(id=station.id, hours=hours, **context.labels(station.simulated))


def check_model(model: str | None) -> None:
    if model is not None and model not in MODEL_NAMES:
        raise ProblemError(
            404, "unknown_model", f"There is no such model. Choose one of: {', '.join(MODEL_NAMES)}."
        )


def _served_run(
    context: Context, model: str | None, issued_by: datetime, station: Station | None
) -> tuple[int, Run]:
    check_model(model)
    if found := forecasts.find_run(context.connection, issued_by, model, station.key if station else None):
        return found
    wanted = f"{model + ' ' if model else ''}forecast for {station.id if station else 'the city'}"
    has_hours = hourly_values.latest_starts(context.connection, issued_by, station.key if station else None)
    raise ProblemError(
        404,
        "no_forecast",
        f"No {wanted} had been issued by {context.local(issued_by).isoformat(timespec='seconds')}. "
        + (
            "There is data, so check that the forecaster runs and that the model is trained."
            if has_hours
            else "There is too little history: a forecast needs a full hour of data."
        ),
        "not_issued" if has_hours else "too_little_history",
    )


def _observed_until(rows: Sequence[Forecast]) -> datetime | None:
    return max((row.observed_until for row in rows if row.observed_until), default=None)


def _issue_fields(context: Context, run: Run, rows: Sequence[Forecast], simulated: bool) -> dict[str, Any]:
    """The fields of replies.Issued. The last hour seen is never after the origin, so it dates both."""
    return {
        **context.labels(simulated),
        "model": "+".join(sorted({row.model for row in rows}, key=lambda name: (name != run.model, name))),
        "requested_model": run.model,
        "issued_at": context.local(run.issued_at),
        "origin": context.local(run.origin),
        "stale": is_forecast_stale(_observed_until(rows), context.now, context.settings.stale_after),
    }


def _outlook_fields(context: Context, outlook: Outlook) -> dict[str, Any]:
    use = outlook.weather
    weather = WeatherInput(
        used=use.hours > 0,
        credit=" ".join(CREDITS[source] for source in use.sources if source in CREDITS) or None,
        **use.model_dump() | {"issued_at": use.issued_at and context.local(use.issued_at)},
    )
    days = [
        ForecastDay(
            **day.model_dump(exclude={"aqi_without_worst"})
            | {**headline_fields(context, day, Period(day.start, day.end))}
        )
        for day in outlook.days
    ]
    return {"weather": weather, "days": days}
