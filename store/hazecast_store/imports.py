"""The record of imported files. The `entry` of an imported reading names its import."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, insert, select, update

from hazecast.errors import HazecastError
from hazecast_store import touched
from hazecast_store.schema import imports, readings

# A file may give one time several different rows. The nth has this much times n added to its entry.
TWIN_STEP = 2**32


class Import(NamedTuple):
    key: int
    source: str
    imported_at: datetime
    changed_values: int | None
    undone_at: datetime | None


def import_of(entry: int) -> int:
    return entry % TWIN_STEP


def begin(connection: Connection, source: str, now: datetime) -> int:
    """A key above that of every earlier import."""
    statement = insert(imports).values(source=source, imported_at=now).returning(imports.c.key)
    return int(connection.execute(statement).scalar_one())


def finish(connection: Connection, key: int, changed_values: int) -> None:
    connection.execute(update(imports).where(imports.c.key == key).values(changed_values=changed_values))


def every(connection: Connection) -> list[Import]:
    return [Import(**row) for row in connection.execute(select(imports).order_by(imports.c.key)).mappings()]


def undo(connection: Connection, key: int, now: datetime) -> int:
    """Removes its readings, so that those which it superseded count again. Returns how many rows went."""
    standing = imports.c.key == key, imports.c.undone_at.is_(None)
    if not connection.execute(update(imports).where(*standing).values(undone_at=now)).rowcount:
        raise HazecastError(f"There is no import {key} to undo. `hazecast imports list` shows them.")
    its = readings.c.gateway_id.is_(None), readings.c.entry % TWIN_STEP == key
    time = readings.c.observed_at
    extents = (
        select(readings.c.node_key, func.min(time), func.max(time)).where(*its).group_by(readings.c.node_key)
    )
    touched.mark(
        connection, [touched.Span([node], None, *ends) for node, *ends in connection.execute(extents)]
    )
    return connection.execute(delete(readings).where(*its)).rowcount
