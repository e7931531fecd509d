"""Replies as CSV and as GeoJSON."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from fastapi import Response

from hazecast.csv_escape import as_text
from hazecast.measurements.quantities import AMBIENT, POLLUTANTS, UNITS, Quantity, Values
from hazecast.times import Period
from hazecast_api.schemas.aqi import CityHistory, Headline, StationAqi, StationHistory, StationPeriod
from hazecast_api.schemas.forecasts import StationForecast

_HEADLINE = ("start", "end", "standard", "aqi", "category", "primary", "status")

Row = Mapping[str, object]


def csv_of(rows: Sequence[Row], header: Iterable[str] | None = None) -> Response:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header or (rows[0] if rows else ()))
    writer.writerows(map(_cell, row.values()) for row in rows)
    return Response(text.getvalue(), media_type="text/csv")


def current_row(station: StationAqi) -> Row:
    labels = {"colour": station.colour, "stale": station.stale, "simulated": station.simulated}
    values = {str(name): station.values.get(name) for name in POLLUTANTS}
    return {"id": station.id, "name": station.name, **_headline(station), **values, **labels}


def history_csv(history: StationHistory | CityHistory, spans: Sequence[Period]) -> Response:
    """Hours of a station give their hourly values. Days and the city give the means behind the index."""
    quantities: Sequence[Quantity] = AMBIENT if isinstance(history, StationHistory) else POLLUTANTS
    rows = []
    for period, span in zip(history.periods, spans, strict=True):
        values: Values = {name: each.value for name, each in period.pollutants.items()}
        if isinstance(period, StationPeriod) and not span.is_day:
            values = period.values
        rows.append(
            {
                **_headline(period),
                **{str(name): values.get(name) for name in quantities},
                "simulated": history.simulated,
            }
        )
    response = csv_of(rows, [*_HEADLINE, *(f"{name} ({UNITS[name]})" for name in quantities), "simulated"])
    if history.next_cursor:
        response.headers["X-Next-Cursor"] = history.next_cursor
    return response


def forecast_csv(forecast: StationForecast) -> Response:
    labels = {name: getattr(forecast, name) for name in ("model", "issued_at", "stale", "simulated")}
    rows = [
        {
            **_headline(hour),
            **{f"{name}_{level}": q for name, band in hour.pollutants.items() for level, q in band},
            **labels,
        }
        for hour in forecast.hours
    ]
    return csv_of(rows)


def _headline(period: Headline) -> Row:
    return {name: getattr(period, name) for name in _HEADLINE}


def _cell(value: object) -> object:
    match value:
        case bool():
            return str(value).lower()
        case datetime():
            return value.isoformat()
        case list():
            return "+".join(value)
        case str():
            return as_text(value)
    return value
