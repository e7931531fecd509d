"""Flags that people set on a period: a node was in maintenance, or a station's values are invalid or valid.

The table is named `marks`. A flag is revoked, never deleted, and hourly values follow each change.
"""

from collections.abc import Collection
from datetime import datetime
from typing import Literal, NamedTuple, TypeAlias

from sqlalchemy import ColumnElement, Connection, insert, or_, select, update

from hazecast.measurements.quantities import Quantity
from hazecast.times import LATEST
from hazecast_store.db.schema import marks
from hazecast_store.tables import recompute_queue

Kind: TypeAlias = Literal["maintenance", "invalid", "valid"]


class ManualFlag(NamedTuple):
    """What a person has said of a period. Maintenance is said of a node, and the other kinds of a station."""

    kind: Kind
    node_key: int | None
    station_key: int | None
    # None means every quantity.
    quantity: Quantity | None
    since: datetime
    # None means that the period has no end yet.
    until: datetime | None
    reason: str
    author: str
    created_at: datetime
    revoked_at: datetime | None = None
    # None until it is stored.
    key: int | None = None

    def covers(self, moment: datetime) -> bool:
        """Return whether the moment is within the flag's period."""
        return self.since <= moment < (self.until or LATEST)


def add(connection: Connection, flag: ManualFlag) -> int:
    """Store a flag, and return its new key."""
    values = flag._asdict()
    del values["key"]
    key: int = connection.execute(insert(marks).values(values).returning(marks.c.key)).scalar_one()
    _queue_recompute(connection, flag, flag.since)
    return key


def cut_short(connection: Connection, flag: ManualFlag, until: datetime) -> None:
    """End a stored flag at a moment within its period."""
    connection.execute(update(marks).where(marks.c.key == flag.key).values(until=until))
    _queue_recompute(connection, flag, until)


def revoke(connection: Connection, key: int, now: datetime) -> bool:
    """Take a flag out of force. Returns False if there is none in force with this key."""
    statement = update(marks).where(marks.c.key == key, marks.c.revoked_at.is_(None)).values(revoked_at=now)
    row = connection.execute(statement.returning(marks)).mappings().first()
    if row is None:
        return False
    revoked = ManualFlag(**row)
    _queue_recompute(connection, revoked, revoked.since)
    return True


def in_force(
    connection: Connection, *, node_keys: Collection[int] = (), station_keys: Collection[int] = ()
) -> list[ManualFlag]:
    """Return the unrevoked flags of these nodes and stations, oldest first.

    Where two flags disagree, the later one holds.
    """
    is_theirs = or_(marks.c.node_key.in_(node_keys), marks.c.station_key.in_(station_keys))
    return _select_flags(connection, is_theirs, marks.c.revoked_at.is_(None))


def nodes_in_maintenance(connection: Connection, moment: datetime) -> set[int]:
    """Return the keys of the nodes that are in maintenance at one moment."""
    query = select(marks.c.node_key).where(
        marks.c.kind == "maintenance",
        marks.c.revoked_at.is_(None),
        marks.c.since <= moment,
        or_(marks.c.until.is_(None), marks.c.until > moment),
    )
    return set(connection.scalars(query))


def list_all(connection: Connection) -> list[ManualFlag]:
    """Return all flags, revoked ones too, oldest first."""
    return _select_flags(connection)


def _select_flags(connection: Connection, *conditions: ColumnElement[bool]) -> list[ManualFlag]:
    query = select(marks).where(*conditions).order_by(marks.c.key)
    return [ManualFlag(**row) for row in connection.execute(query).mappings()]


def _queue_recompute(connection: Connection, flag: ManualFlag, since: datetime) -> None:
    """Queue the hours from `since` to the end of the flag's period."""
    node_keys = [] if flag.node_key is None else [flag.node_key]
    dirty = recompute_queue.DirtyRange(node_keys, flag.station_key, since, flag.until or LATEST)
    recompute_queue.mark(connection, [dirty])
