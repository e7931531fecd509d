"""Issued forecasts. A run is written in one transaction and never rewritten."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, Select, exists, func, select

from hazecast.forecast.types import Outlook
from hazecast.geo.station import CITY_KEY
from hazecast.measurements.quantities import Pollutant
from hazecast.times import HOUR
from hazecast_store.db.bulk_insert import insert, insert_rows
from hazecast_store.db.schema import forecast_runs, forecasts, outlooks, stations


@dataclass(frozen=True)
class Run:
    """One issue of one model from one origin, for all stations."""

    # The end of the last hour that the run could see. Lead 1 is the hour that starts there.
    origin: datetime
    model: str
    version: int
    # This counts the runs of this model from this origin. Two forecasters cannot both issue the same one.
    revision: int
    # This changes when late or corrected data arrives for the same origin.
    data_checksum: int
    issued_at: datetime
    # Of the runs from one origin, the one with the highest preference is served by default.
    preference: float


class StoredRun(NamedTuple):
    """A run with the key that its forecasts, outlooks and scores are stored under."""

    key: int
    run: Run


class Forecast(NamedTuple):
    """A run's hourly quantiles of one pollutant at one station."""

    station_key: int
    quantity: Pollutant
    # The model that really made it, which differs from the run's where a fallback answered.
    model: str
    version: int
    fallback_reason: str | None
    # The end of the last valid hour that the model saw of this pollutant at this station.
    observed_until: datetime | None
    # `hazecast.forecast.types.unpack_quantiles` reads these.
    quantiles: bytes


_SERIES_COLUMNS = [forecasts.c[name] for name in Forecast._fields]


def select_runs() -> Select[*tuple[Any, ...]]:
    """Begin a query whose rows `stored_run` reads."""
    return select(forecast_runs)


def stored_run(row: Row[*tuple[Any, ...]]) -> StoredRun:
    """Read a row of `select_runs`."""
    key, origin, model, version, revision, data_checksum, issued_at, preference = row
    return StoredRun(key, Run(origin, model, version, revision, data_checksum, issued_at, preference))


def add_run(
    connection: Connection, run: Run, series: Sequence[Forecast], by_place: Mapping[int, Outlook]
) -> bool:
    """Store a run with its series and its outlooks, which are by the key of a station or of an area.

    Return False, and store nothing, if another forecaster has issued the same run.
    """
    statement = insert(connection, forecast_runs).values(asdict(run)).on_conflict_do_nothing()
    run_key = connection.scalar(statement.returning(forecast_runs.c.key))
    if run_key is None:
        return False
    insert_rows(connection, forecasts, [_forecast_row(run_key, forecast) for forecast in series])
    outlook_rows = [[run_key, key, outlook.model_dump_json()] for key, outlook in by_place.items()]
    insert_rows(connection, outlooks, outlook_rows)
    return True


def _forecast_row(run_key: int, forecast: Forecast) -> list[object]:
    """Return the cells of a forecast in the order of the table's columns."""
    return [
        forecast.station_key,
        run_key,
        forecast.quantity,
        forecast.model,
        forecast.version,
        forecast.fallback_reason,
        forecast.observed_until,
        forecast.quantiles,
    ]


def newest_runs(connection: Connection, origin: datetime) -> dict[str, Run]:
    """Return, by model, the run that was issued last from this origin."""
    query = select_runs().where(forecast_runs.c.origin == origin).order_by(forecast_runs.c.key)
    return {row.model: stored_run(row).run for row in connection.execute(query)}


def find_run(
    connection: Connection, issued_by: datetime, model: str | None = None, place_key: int | None = None
) -> StoredRun | None:
    """Return the run that was served at `issued_by`, if there was one.

    That is the preferred run from the newest origin, in its last revision. `model` and `place_key` limit
    the choice to the runs of one model, and to those that forecast one station or area.
    """
    runs = forecast_runs.c
    query = select_runs().where(runs.issued_at <= issued_by)
    if model is not None:
        query = query.where(runs.model == model)
    if place_key is not None:
        has_place = exists().where(outlooks.c.run_key == runs.key, outlooks.c.station_key == place_key)
        query = query.where(has_place)
    origin = connection.scalar(query.with_only_columns(runs.origin).order_by(runs.origin.desc()).limit(1))
    if origin is None:
        return None
    rows = connection.execute(query.where(runs.origin == origin).order_by(runs.key))
    last_revisions = {row.model: row for row in rows}
    return stored_run(max(last_revisions.values(), key=lambda row: row.preference))


def served_runs(connection: Connection, first: datetime, last: datetime) -> list[StoredRun]:
    """Return, for each origin from `first` to `last`, the run that was served when its first hour ended."""
    runs = forecast_runs.c
    query = select_runs().where(runs.origin.between(first, last)).order_by(runs.key)
    last_revisions = {}
    for row in connection.execute(query):
        if row.issued_at < row.origin + HOUR:
            last_revisions[row.origin, row.model] = row
    preferred_last = sorted(last_revisions.values(), key=lambda row: (row.origin, row.preference))
    by_origin = {row.origin: row for row in preferred_last}
    return [stored_run(row) for row in by_origin.values()]


def of_run(connection: Connection, run_key: int, station_keys: Sequence[int]) -> list[Forecast]:
    """Return the series that a run has for these stations."""
    query = select(*_SERIES_COLUMNS).where(
        forecasts.c.station_key.in_(station_keys), forecasts.c.run_key == run_key
    )
    return [Forecast(*row) for row in connection.execute(query)]


def of_station(
    connection: Connection, station_key: int, run_keys: Sequence[int]
) -> dict[int, list[Forecast]]:
    """Return, by run key, the series that these runs have for one station."""
    query = select(forecasts.c.run_key, *_SERIES_COLUMNS).where(
        forecasts.c.station_key == station_key, forecasts.c.run_key.in_(run_keys)
    )
    by_run: dict[int, list[Forecast]] = {}
    for run_key, *cells in connection.execute(query):
        by_run.setdefault(run_key, []).append(Forecast(*cells))
    return by_run


def observed_until(connection: Connection, run_key: int, station_keys: Sequence[int]) -> datetime | None:
    """Return the end of the newest hour that a run saw at any of these stations."""
    query = select(func.max(forecasts.c.observed_until)).where(
        forecasts.c.station_key.in_(station_keys), forecasts.c.run_key == run_key
    )
    newest: datetime | None = connection.scalar(query)
    return newest


def outlooks_of(connection: Connection, run_key: int, place_keys: Sequence[int]) -> dict[int, Outlook]:
    """Return the outlooks that a run has for these keys, which are those of stations or of areas."""
    query = select(outlooks).where(outlooks.c.run_key == run_key, outlooks.c.station_key.in_(place_keys))
    return {row.station_key: Outlook.model_validate_json(row.json) for row in connection.execute(query)}


def area_outlooks(connection: Connection, run_key: int) -> dict[int, Outlook]:
    """Return the outlooks that a run has for the city and the districts, by their keys."""
    query = select(outlooks).where(outlooks.c.run_key == run_key, outlooks.c.station_key <= CITY_KEY)
    return {row.station_key: Outlook.model_validate_json(row.json) for row in connection.execute(query)}


def stations_forecast_by(connection: Connection, first_run_key: int, last_run_key: int) -> set[int]:
    """Return the keys of the stations that have a forecast in any run from one key to another."""
    has_forecast = exists().where(
        forecasts.c.station_key == stations.c.key, forecasts.c.run_key.between(first_run_key, last_run_key)
    )
    return set(connection.scalars(select(stations.c.key).where(has_forecast)))


def outlooks_of_station(
    connection: Connection, station_key: int, run_keys: Sequence[int]
) -> dict[int, Outlook]:
    """Return, by run key, the outlooks that these runs have for one station."""
    query = select(outlooks).where(outlooks.c.run_key.in_(run_keys), outlooks.c.station_key == station_key)
    return {row.run_key: Outlook.model_validate_json(row.json) for row in connection.execute(query)}
