"""How each issued run compared with what was then observed."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, and_, func, or_, select

from hazecast.forecast.scores import ScoreSums
from hazecast.times import HOUR
from hazecast_store.db.bulk_insert import insert
from hazecast_store.db.schema import forecast_runs, verifications
from hazecast_store.tables.forecasts import RUN_COLUMNS, Run


class Verified(NamedTuple):
    origin: datetime
    model: str
    tally: ScoreSums


def due(connection: Connection, stages: Sequence[int], until: datetime, limit: int) -> dict[int, Run]:
    """Runs, newest first, with one of these numbers of leads observed by `until` and not yet verified."""
    runs, done = forecast_runs.c, func.coalesce(verifications.c.leads, 0)
    ready = or_(*(and_(done < leads, runs.origin <= until - leads * HOUR) for leads in stages))
    query = select(runs.key, *RUN_COLUMNS).outerjoin(verifications).where(ready)
    return {
        key: Run(*run) for key, *run in connection.execute(query.order_by(runs.origin.desc()).limit(limit))
    }


def save(connection: Connection, run_key: int, leads: int, tally: ScoreSums) -> None:
    values = {"leads": leads, "tally": tally}
    statement = insert(connection, verifications).values(run_key=run_key, **values)
    connection.execute(statement.on_conflict_do_update(index_elements=["run_key"], set_=values))


def since(connection: Connection, start: datetime, model: str | None = None) -> list[Verified]:
    """In order of origin. Of the runs of one model from one origin, the last that was issued."""
    runs = forecast_runs.c
    query = (
        select(runs.origin, runs.model, verifications.c.tally).join(verifications).where(runs.origin >= start)
    )
    query = query if model is None else query.where(runs.model == model)
    rows = connection.execute(query.order_by(runs.origin, runs.revision))
    return list({(row.origin, row.model): Verified(*row) for row in rows}.values())
