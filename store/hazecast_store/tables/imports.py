"""The table of imported files, and the readings that belong to each.

An imported reading has no gateway, and its `entry` names its import.
"""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from hazecast_store.db.schema import imports, readings
from hazecast_store.tables.recompute_queue import DirtyRange

# One file may give a time several different rows, which need different entries. So each repetition of a time
# adds this much to the import's key.
_ENTRY_STEP = 2**32


class Import(NamedTuple):
    """The record of one imported file."""

    key: int
    # The name of the file.
    source: str
    imported_at: datetime
    # How many values it added or corrected.
    changed_values: int | None
    undone_at: datetime | None


def entry_for(import_key: int, repetition: int = 0) -> int:
    """Return the entry of an imported row. `repetition` counts the file's earlier rows for the same time."""
    return import_key + repetition * _ENTRY_STEP


def import_of(entry: int) -> int:
    """Return the key of the import that an imported reading's entry names."""
    return entry % _ENTRY_STEP


def add(connection: Connection, file_name: str, now: datetime) -> int:
    """Record an import and return its key, which is higher than that of every earlier one."""
    statement = insert(imports).values(source=file_name, imported_at=now).returning(imports.c.key)
    return int(connection.execute(statement).scalar_one())


def set_changed_values(connection: Connection, key: int, changed_values: int) -> None:
    """Record how many values an import has added or corrected."""
    connection.execute(update(imports).where(imports.c.key == key).values(changed_values=changed_values))


def list_all(connection: Connection) -> list[Import]:
    """Return every import, oldest first."""
    return [Import(**row) for row in connection.execute(select(imports).order_by(imports.c.key)).mappings()]


def mark_undone(connection: Connection, key: int, now: datetime) -> bool:
    """Mark an import as undone. Return false if there is none with this key, or if it was undone before."""
    statement = (
        update(imports).where(imports.c.key == key, imports.c.undone_at.is_(None)).values(undone_at=now)
    )
    return connection.execute(statement).rowcount > 0


def ranges_of_readings(connection: Connection, key: int) -> list[DirtyRange]:
    """Return, for each node, the range from the first to the last reading that an import gave it."""
    query = (
        select(readings.c.node_key, func.min(readings.c.observed_at), func.max(readings.c.observed_at))
        .where(_belongs_to_import(key))
        .group_by(readings.c.node_key)
    )
    return [
        DirtyRange(node_keys=[node_key], station_key=None, first=first, last=last)
        for node_key, first, last in connection.execute(query)
    ]


def delete_readings(connection: Connection, key: int) -> int:
    """Delete the readings of an import, and return their number."""
    return connection.execute(delete(readings).where(_belongs_to_import(key))).rowcount


def _belongs_to_import(key: int) -> ColumnElement[bool]:
    return readings.c.gateway_id.is_(None) & (readings.c.entry % _ENTRY_STEP == key)
