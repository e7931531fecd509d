"""Replies as CSV, for spreadsheets."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import TypeAlias

from fastapi import Response

from hazecast.csv_escape import as_text
from hazecast.measurements.quantities import AMBIENT, POLLUTANTS, UNITS, Quantity, Values
from hazecast.times import Period
from hazecast_api.schemas.aqi import (
    CityAqi,
    CityHistory,
    CityPeriod,
    DistrictAqi,
    Headline,
    IndexReply,
    StationAqi,
    StationHistory,
    StationPeriod,
)
from hazecast_api.schemas.forecasts import ForecastHour, StationForecast

# The cells of one line by the names of their columns, in the order of the columns.
Row: TypeAlias = Mapping[str, object]

# The fields of the reply `Headline` that every table of indices begins with.
_HEADLINE_COLUMNS = ("start", "end", "standard", "aqi", "category", "primary", "status")


def csv_of(rows: Sequence[Row], header: Iterable[str] | None = None) -> Response:
    """Return rows as a CSV reply. Without a `header`, the names in the first row are the headings."""
    if header is None:
        header = rows[0].keys() if rows else ()
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    for row in rows:
        writer.writerow([_cell(value) for value in row.values()])
    return Response(text.getvalue(), media_type="text/csv")


def current_row(station: StationAqi) -> Row:
    """Return the row for a station's newest hour."""
    return {
        "id": station.id,
        "name": station.name,
        **_headline_cells(station),
        **_value_cells(station.values, POLLUTANTS),
        "colour": station.colour,
        "stale": station.stale,
        "simulated": station.simulated,
        "role": station.role,
        "district": station.district,
        "basis": station.index_basis,
    }


def area_row(area: CityAqi) -> Row:
    """Return the row for the current hour of the city, whose `area` is empty, or of a district."""
    return {
        "area": area.area,
        **_headline_cells(area),
        **_value_cells(_index_values(area), POLLUTANTS),
        "stale": area.stale,
        "simulated": area.simulated,
        "indicative": area.indicative,
        "stations": area.stations,
        "basis": area.basis,
        "rank": area.rank if isinstance(area, DistrictAqi) else None,
        "unranked": area.unranked if isinstance(area, DistrictAqi) else None,
    }


def history_csv(history: StationHistory | CityHistory, periods: Sequence[Period]) -> Response:
    """Return one page of history, whose hours or days are `periods`. The next page's cursor is a header."""
    quantities: Sequence[Quantity] = AMBIENT if isinstance(history, StationHistory) else POLLUTANTS
    labels = _history_labels(history)
    replies: Sequence[StationPeriod | CityPeriod] = history.periods
    rows = [
        {
            **_headline_cells(reply),
            **_value_cells(_history_values(reply, period), quantities),
            **labels,
            **_period_labels(reply),
        }
        for reply, period in zip(replies, periods, strict=True)
    ]
    value_headings = [f"{quantity} ({UNITS[quantity]})" for quantity in quantities]
    period_headings = ["basis"] if isinstance(history, StationHistory) else ["stations", "basis"]
    response = csv_of(rows, header=[*_HEADLINE_COLUMNS, *value_headings, *labels, *period_headings])
    if history.next_cursor:
        response.headers["X-Next-Cursor"] = history.next_cursor
    return response


def forecast_csv(forecast: StationForecast) -> Response:
    """Return a station's forecast hours. Every row repeats what is said of the whole forecast."""
    rows = [
        {
            **_headline_cells(hour),
            **_quantile_cells(hour),
            "model": forecast.model,
            "issued_at": forecast.issued_at,
            "stale": forecast.stale,
            "simulated": forecast.simulated,
            "role": forecast.role,
            "basis": forecast.basis,
        }
        for hour in forecast.hours
    ]
    return csv_of(rows)


def _headline_cells(headline: Headline) -> Row:
    return {column: getattr(headline, column) for column in _HEADLINE_COLUMNS}


def _value_cells(values: Values, quantities: Sequence[Quantity]) -> Row:
    return {quantity: values.get(quantity) for quantity in quantities}


def _history_labels(history: StationHistory | CityHistory) -> Row:
    if isinstance(history, StationHistory):
        return {"simulated": history.simulated, "role": history.role, "district": history.district}
    return {"simulated": history.simulated, "area": history.area, "indicative": history.indicative}


def _period_labels(reply: StationPeriod | CityPeriod) -> Row:
    if isinstance(reply, StationPeriod):
        return {"basis": reply.index_basis}
    return {"stations": reply.stations, "basis": reply.basis}


def _history_values(reply: IndexReply, period: Period) -> Values:
    """Return a station's hourly values. A day or the city has none, and gives the means behind its index."""
    if isinstance(reply, StationPeriod) and not period.is_day:
        return reply.values
    return _index_values(reply)


def _index_values(reply: IndexReply) -> Values:
    return {pollutant: index.value for pollutant, index in reply.pollutants.items()}


def _quantile_cells(hour: ForecastHour) -> Row:
    cells = {}
    for pollutant, band in hour.pollutants.items():
        cells[f"{pollutant}_q10"] = band.q10
        cells[f"{pollutant}_q50"] = band.q50
        cells[f"{pollutant}_q90"] = band.q90
    return cells


def _cell(value: object) -> object:
    """Write a value as JSON would, apart from a list of pollutants. The writer leaves None empty."""
    match value:
        case bool():
            return "true" if value else "false"
        case datetime():
            return value.isoformat()
        case list():
            return "+".join(value)
        case str():
            return as_text(value)
        case _:
            return value
