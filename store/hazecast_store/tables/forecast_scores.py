"""The sums that say how each issued run compared with what was then observed."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, and_, func, or_, select

from hazecast.forecast.score_sums import ScoreSums
from hazecast.times import HOUR
from hazecast_store.db.bulk_insert import insert
from hazecast_store.db.schema import forecast_runs, verifications
from hazecast_store.tables.forecasts import StoredRun, select_runs, stored_run


class ScoredRun(NamedTuple):
    """A run with the sums of its errors, as far as its hours have been observed."""

    origin: datetime
    model: str
    sums: ScoreSums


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


def save(connection: Connection, run_key: int, leads: int, sums: ScoreSums) -> None:
    """Store the sums over the first `leads` hours of a run, in place of any earlier ones."""
    values = {"leads": leads, "tally": sums.to_stored()}
    statement = insert(connection, verifications).values(run_key=run_key, **values)
    connection.execute(statement.on_conflict_do_update(index_elements=["run_key"], set_=values))


def since(connection: Connection, start: datetime, model: str | None = None) -> list[ScoredRun]:
    """Return the scored runs from `start` on, oldest first.

    Where a model was issued several times from one origin, only its last revision is returned.
    """
    runs = forecast_runs.c
    query = select(runs.origin, runs.model, verifications.c.tally).join(verifications)
    query = query.where(runs.origin >= start).order_by(runs.origin, runs.revision)
    if model is not None:
        query = query.where(runs.model == model)
    last_revisions = {(row.origin, row.model): row for row in connection.execute(query)}
    return [
        ScoredRun(origin=row.origin, model=row.model, sums=ScoreSums.from_stored(row.tally))
        for row in last_revisions.values()
    ]
