"""The sums that say how each issued run compared with what was then observed."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import Connection, Table, and_, func, or_, select, update

from hazecast.forecast.score_sums import ScoreSums
from hazecast.forecast.types import HORIZON_HOURS, AreaStations
from hazecast.geo.station import CITY_KEY
from hazecast.times import HOUR
from hazecast_store.db.bulk_insert import insert
from hazecast_store.db.schema import district_verifications, forecast_runs, verifications
from hazecast_store.tables.forecasts import StoredRun, select_runs, stored_run


class ScoredRun(NamedTuple):
    """A run with the sums of its errors in one area, as far as its hours have been observed."""

    key: int
    origin: datetime
    model: str
    sums: ScoreSums
    # This is None where Hazecast 0.1.0 scored every station that it had forecast.
    rests_on: AreaStations | None


class AreaSums(NamedTuple):
    """The sums of one run in one area, and the stations that were scored for them."""

    sums: ScoreSums
    rests_on: AreaStations


def due(connection: Connection, stages: Sequence[int], until: datetime, limit: int) -> list[StoredRun]:
    """Return the runs that can be scored further than they have been, newest first.

    A stage is a number of leads. A run is due when all hours of a stage are over by `until`, and fewer leads
    than that have been scored.
    """
    origin = forecast_runs.c.origin
    scored_leads = func.coalesce(verifications.c.leads, 0)
    stage_is_due = [and_(scored_leads < leads, origin <= until - leads * HOUR) for leads in stages]
    query = select_runs().outerjoin(verifications).where(or_(*stage_is_due))
    return [stored_run(row) for row in connection.execute(query.order_by(origin.desc()).limit(limit))]


def save(connection: Connection, run_key: int, leads: int, by_area: Mapping[int, AreaSums]) -> None:
    """Store each area's sums over the first `leads` hours of a run, in place of any earlier ones."""
    # The city's row also says how far the run is scored, so it is there even if the city had no forecast.
    city = by_area.get(CITY_KEY, AreaSums(ScoreSums(), AreaStations(keys=(), indicative=False)))
    _replace(connection, verifications, {"run_key": run_key}, _cells(city) | {"leads": leads})
    for area_key, area_sums in by_area.items():
        if area_key != CITY_KEY:
            row_key = {"area_key": area_key, "run_key": run_key}
            _replace(connection, district_verifications, row_key, _cells(area_sums))


def scored_beyond(connection: Connection, moment: datetime) -> list[int]:
    """Return the keys of the runs whose scores take in hours that end after a time."""
    origin = forecast_runs.c.origin
    query = select(forecast_runs.c.key, origin, verifications.c.leads).join(verifications)
    rows = connection.execute(query.where(origin > moment - HORIZON_HOURS * HOUR, origin <= moment))
    return [row.key for row in rows if row.origin + row.leads * HOUR > moment]


def make_due_again(connection: Connection, run_keys: Sequence[int]) -> None:
    """Have these runs scored anew. Their sums stay until then."""
    connection.execute(update(verifications).where(verifications.c.run_key.in_(run_keys)).values(leads=0))


def since(
    connection: Connection, start: datetime, model: str | None = None, area_key: int = CITY_KEY
) -> list[ScoredRun]:
    """Return the runs from `start` on that were scored for an area, oldest first.

    Where a model was issued several times from one origin, only its last revision is returned.
    """
    runs = forecast_runs.c
    table = verifications if area_key == CITY_KEY else district_verifications
    query = select(runs.key, runs.origin, runs.model, table.c.tally, table.c.rests_on).join(table)
    query = query.where(runs.origin >= start).order_by(runs.origin, runs.revision)
    if area_key != CITY_KEY:
        query = query.where(table.c.area_key == area_key)
    if model is not None:
        query = query.where(runs.model == model)
    last_revisions = {(row.origin, row.model): row for row in connection.execute(query)}
    return [
        ScoredRun(key, origin, run_model, ScoreSums.from_stored(tally), _parse_stations(rests_on))
        for key, origin, run_model, tally, rests_on in last_revisions.values()
        if tally
    ]


def _cells(area_sums: AreaSums) -> dict[str, object]:
    return {"tally": area_sums.sums.to_stored(), "rests_on": area_sums.rests_on.model_dump_json()}


def _replace(connection: Connection, table: Table, key: Mapping[str, int], cells: dict[str, object]) -> None:
    statement = insert(connection, table).values(**key, **cells)
    connection.execute(statement.on_conflict_do_update(index_elements=list(key), set_=cells))


@lru_cache(64)
def _parse_stations(text: str | None) -> AreaStations | None:
    """Read the column `rests_on`. Thousands of runs share a few texts."""
    return AreaStations.model_validate_json(text) if text else None
