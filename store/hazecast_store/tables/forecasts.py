"""Issued forecasts. A run is written in one transaction and never rewritten."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, exists, select

from hazecast.forecast.types import Outlook
from hazecast.measurements.quantities import Pollutant
from hazecast.times import HOUR
from hazecast_store.db.bulk_insert import insert, insert_rows
from hazecast_store.db.schema import forecast_runs, forecasts, outlooks


@dataclass(frozen=True)
class Run:
    # The end of the last hour that the run could see. Lead 1 is the hour that starts there.
    origin: datetime
    model: str
    version: int
    # Counts the runs of this model from this origin. Two forecasters cannot both issue the same one.
    revision: int
    # It changes when late or corrected data arrives for the same origin.
    data_checksum: int
    issued_at: datetime
    # Of the runs from one origin, the highest is served by default.
    preference: float


class Forecast(NamedTuple):
    """One pollutant at one station. `model` is the one that really made it."""

    station_key: int
    quantity: Pollutant
    model: str
    version: int
    fallback_reason: str | None
    observed_until: datetime | None
    quantiles: bytes


RUN_COLUMNS = [forecast_runs.c[field.name] for field in fields(Run)]


def add_run(
    connection: Connection, run: Run, rows: Sequence[Forecast], by_place: Mapping[int, Outlook]
) -> bool:
    """False if another forecaster has issued the same run."""
    statement = insert(connection, forecast_runs).values(asdict(run)).on_conflict_do_nothing()
    run_key = connection.scalar(statement.returning(forecast_runs.c.key))
    if run_key is not None:
        insert_rows(connection, forecasts, [[row.station_key, run_key, *row[1:]] for row in rows])
        insert_rows(
            connection, outlooks, [[run_key, key, each.model_dump_json()] for key, each in by_place.items()]
        )
    return run_key is not None


def newest_runs(connection: Connection, origin: datetime) -> dict[str, Run]:
    """By model, the run issued last from this origin."""
    query = select(*RUN_COLUMNS).where(forecast_runs.c.origin == origin).order_by(forecast_runs.c.key)
    return {row.model: Run(*row) for row in connection.execute(query)}


def find_run(
    connection: Connection, issued_by: datetime, model: str | None = None, station_key: int | None = None
) -> tuple[int, Run] | None:
    """The run that was served at `issued_by`, and its key."""
    runs = forecast_runs.c
    query = select(runs.key, *RUN_COLUMNS).where(runs.issued_at <= issued_by)
    if model is not None:
        query = query.where(runs.model == model)
    if station_key is not None:
        query = query.where(
            exists().where(forecasts.c.run_key == runs.key, forecasts.c.station_key == station_key)
        )
    origin = connection.scalar(query.with_only_columns(runs.origin).order_by(runs.origin.desc()).limit(1))
    if origin is None:
        return None
    rows = connection.execute(query.where(runs.origin == origin).order_by(runs.key))
    newest = {row.model: (row.key, Run(*row[1:])) for row in rows}
    return max(newest.values(), key=lambda found: found[1].preference)


def served_runs(connection: Connection, first: datetime, last: datetime) -> list[tuple[int, Run]]:
    """With their keys, oldest first: for each origin, the run that was served when its first hour ended."""
    runs = forecast_runs.c
    query = select(runs.key, *RUN_COLUMNS).where(runs.origin.between(first, last)).order_by(runs.key)
    in_time = {
        (row.origin, row.model): row for row in connection.execute(query) if row.issued_at < row.origin + HOUR
    }
    ordered = sorted(in_time.values(), key=lambda row: (row.origin, row.preference))
    return list({row.origin: (row.key, Run(*row[1:])) for row in ordered}.values())


def of_run(connection: Connection, run_key: int, station_keys: Sequence[int]) -> list[Forecast]:
    columns = (forecasts.c[name] for name in Forecast._fields)
    query = select(*columns).where(forecasts.c.station_key.in_(station_keys), forecasts.c.run_key == run_key)
    return [Forecast(*row) for row in connection.execute(query)]


def outlooks_of(connection: Connection, run_key: int, station_keys: Sequence[int]) -> dict[int, Outlook]:
    """The keys may include CITY_KEY."""
    query = select(outlooks).where(outlooks.c.run_key == run_key, outlooks.c.station_key.in_(station_keys))
    return {row.station_key: Outlook.model_validate_json(row.json) for row in connection.execute(query)}
