"""The record of each change of placements, with what it takes to undo it."""

from datetime import datetime
from typing import NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import Connection, insert, select, update

from hazecast_store.db.schema import placement_changes
from hazecast_store.tables.placements import Placement

_PLACEMENTS = TypeAdapter(list[Placement])


class PlacementChange(NamedTuple):
    """All placements of the nodes that one change touched, as they were before it and after it."""

    before: list[Placement]
    after: list[Placement]


def add(connection: Connection, change: PlacementChange, now: datetime) -> int:
    """Record a change, and return its key."""
    statement = insert(placement_changes).values(
        made_at=now,
        before=_PLACEMENTS.dump_json(change.before).decode(),
        after=_PLACEMENTS.dump_json(change.after).decode(),
    )
    return int(connection.execute(statement.returning(placement_changes.c.key)).scalar_one())


def find_in_force(connection: Connection, key: int) -> PlacementChange | None:
    """Return the change with this key, or None if there is none or it has been undone."""
    columns = placement_changes.c
    query = select(columns.before, columns.after).where(columns.key == key, columns.undone_at.is_(None))
    row = connection.execute(query).first()
    if row is None:
        return None
    return PlacementChange(_PLACEMENTS.validate_json(row.before), _PLACEMENTS.validate_json(row.after))


def mark_undone(connection: Connection, key: int, now: datetime) -> None:
    """Record that a change has been undone."""
    connection.execute(update(placement_changes).where(placement_changes.c.key == key).values(undone_at=now))
