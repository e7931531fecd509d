"""Issued forecasts. A run is written in one transaction and never rewritten."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, exists, select

from hazecast.quantities import Pollutant
from hazecast_store.schema import forecast_runs, forecasts
from hazecast_store.statements import insert, insert_rows


@dataclass(frozen=True)
class Run:
    # The end of the last hour that the run could see. Lead 1 is the hour that starts there.
    origin: datetime
    model: str
    version: int
    # How many recent hourly values existed. It grows when late data arrives for the same origin.
    values_seen: int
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


_RUN_COLUMNS = [forecast_runs.c[field.name] for field in fields(Run)]


def add_run(connection: Connection, run: Run, rows: Sequence[Forecast]) -> bool:
    """False if another forecaster has issued the same run."""
    statement = insert(connection, forecast_runs).values(asdict(run)).on_conflict_do_nothing()
    run_key = connection.scalar(statement.returning(forecast_runs.c.key))
    if run_key is not None:
        insert_rows(connection, forecasts, [[row.station_key, run_key, *row[1:]] for row in rows])
    return run_key is not None


def newest_runs(connection: Connection, origin: datetime) -> dict[str, Run]:
    """By model, the run issued last from this origin."""
    query = select(*_RUN_COLUMNS).where(forecast_runs.c.origin == origin).order_by(forecast_runs.c.key)
    return {row.model: Run(*row) for row in connection.execute(query)}


def find_run(
    connection: Connection, issued_by: datetime, model: str | None = None, station_key: int | None = None
) -> tuple[int, Run] | None:
    """The run that was served at `issued_by`, and its key."""
    runs = forecast_runs.c
    query = select(runs.key, *_RUN_COLUMNS).where(runs.issued_at <= issued_by)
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


def of_station(connection: Connection, run_key: int, station_key: int) -> list[Forecast]:
    columns = (forecasts.c[name] for name in Forecast._fields)
    query = select(*columns).where(forecasts.c.station_key == station_key, forecasts.c.run_key == run_key)
    return [Forecast(*row) for row in connection.execute(query)]
