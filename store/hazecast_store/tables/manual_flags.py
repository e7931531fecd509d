"""What people say about a period: a node was in maintenance, or a station's values are invalid or valid."""

from collections.abc import Collection
from datetime import datetime
from typing import Literal, NamedTuple, TypeAlias

from sqlalchemy import Connection, insert, or_, select, update

from hazecast.errors import HazecastError
from hazecast.measurements.quantities import Quantity
from hazecast.times import LATEST
from hazecast_store.db.schema import marks
from hazecast_store.tables import recompute_queue

Kind: TypeAlias = Literal["maintenance", "invalid", "valid"]


class ManualFlag(NamedTuple):
    kind: Kind
    node_key: int | None
    station_key: int | None
    # None is every quantity.
    quantity: Quantity | None
    since: datetime
    until: datetime | None
    reason: str
    author: str
    created_at: datetime
    revoked_at: datetime | None = None
    key: int | None = None

    def covers(self, moment: datetime) -> bool:
        return self.since <= moment < (self.until or LATEST)


def add(connection: Connection, mark: ManualFlag) -> int:
    if mark.until and mark.until <= mark.since:
        raise HazecastError("The period ends before it begins. Check its two times.")
    values = {name: value for name, value in mark._asdict().items() if name != "key"}
    _touch(connection, mark)
    return int(connection.execute(insert(marks).values(values).returning(marks.c.key)).scalar_one())


def end_maintenance(connection: Connection, node_key: int, until: datetime) -> bool:
    """Whether any was running then."""
    running = [mark for mark in in_force(connection, node_keys=[node_key]) if mark.covers(until)]
    for mark in running:
        connection.execute(update(marks).where(marks.c.key == mark.key).values(until=until))
        _touch(connection, mark._replace(since=until))
    return bool(running)


def revoke(connection: Connection, key: int, now: datetime) -> bool:
    statement = update(marks).where(marks.c.key == key, marks.c.revoked_at.is_(None)).values(revoked_at=now)
    if row := connection.execute(statement.returning(marks)).first():
        _touch(connection, ManualFlag(**row._mapping))
    return row is not None


def in_force(
    connection: Connection, *, node_keys: Collection[int] = (), station_keys: Collection[int] = ()
) -> list[ManualFlag]:
    """Oldest first. Where two disagree, the later one holds."""
    theirs = or_(marks.c.node_key.in_(node_keys), marks.c.station_key.in_(station_keys))
    query = select(marks).where(theirs, marks.c.revoked_at.is_(None)).order_by(marks.c.key)
    return [ManualFlag(**row) for row in connection.execute(query).mappings()]


def list_all(connection: Connection) -> list[ManualFlag]:
    return [ManualFlag(**row) for row in connection.execute(select(marks).order_by(marks.c.key)).mappings()]


def _touch(connection: Connection, mark: ManualFlag) -> None:
    nodes = [mark.node_key] if mark.node_key else []
    recompute_queue.mark(
        connection, [recompute_queue.DirtyRange(nodes, mark.station_key, mark.since, mark.until or LATEST)]
    )
