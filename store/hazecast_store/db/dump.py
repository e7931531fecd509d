"""Every row of a database as plain JSON, and back into either kind of database.

Tables are taken as the database describes them, so a copy made at an older schema can be loaded at that
schema and then migrated.
"""

import base64
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from sqlalchemy import JSON, Column, Connection, DateTime, Integer, LargeBinary, MetaData, Table, func, select

from hazecast.errors import HazecastError
from hazecast_store.db.bulk_insert import insert_columns
from hazecast_store.db.column_types import from_microseconds, to_microseconds
from hazecast_store.db.schema import metadata

# They describe the running installation, not its data.
_LEFT_OUT = ("alembic_version", "heartbeats", "revisions")

Rows = list[list[Any]]


def tables(connection: Connection) -> dict[str, Table]:
    """Each after those that it refers to."""
    found = MetaData()
    found.reflect(connection, only=lambda name, _: name in metadata.tables)
    return {table.name: table for table in found.sorted_tables if table.name not in _LEFT_OUT}


def read_rows(connection: Connection, table: Table) -> Iterator[Rows]:
    """In batches. Times are microseconds since 1970, and bytes are base64."""
    writers = [_writer(column) for column in table.columns]
    size = 1 if "parameters" in table.columns else 2_000  # one model may have megabytes
    for batch in connection.execute(select(table), execution_options={"yield_per": size}).partitions():
        yield [
            [
                cell if cell is None or not write else write(cell)
                for write, cell in zip(writers, row, strict=True)
            ]
            for row in batch
        ]


def require_empty(connection: Connection) -> None:
    if used := [
        name
        for name, table in tables(connection).items()
        if connection.execute(select(table).limit(1)).first()
    ]:
        raise HazecastError(
            f"The database holds data already (in {', '.join(used[:3])}). "
            "Restore into a new one: set another "
            "HAZECAST_HOME or database_url."
        )


def write_rows(connection: Connection, table: Table, names: list[str], batches: Iterable[Rows]) -> int:
    readers, count = [_reader(table.c[name]) for name in names], 0
    for batch in batches:
        columns = {
            name: [cell if cell is None or not read else read(cell) for cell in cells]
            for name, read, cells in zip(names, readers, zip(*batch, strict=True), strict=True)
        }
        if any(isinstance(column.type, JSON) for column in table.columns):
            connection.execute(
                table.insert(),
                [dict(zip(names, row, strict=True)) for row in zip(*columns.values(), strict=True)],
            )
        else:
            insert_columns(connection, table, columns)
        count += len(batch)
    if connection.dialect.name == "postgresql" and "key" in table.c and isinstance(table.c.key.type, Integer):
        newest = select(func.max(table.c.key)).scalar_subquery()
        connection.execute(select(func.setval(func.pg_get_serial_sequence(table.name, "key"), newest)))
    return count


def _writer(column: Column[Any]) -> Callable[[Any], Any] | None:
    if isinstance(column.type, LargeBinary):
        return lambda cell: base64.b64encode(cell).decode()
    return to_microseconds if isinstance(column.type, DateTime) else None


def _reader(column: Column[Any]) -> Callable[[Any], Any] | None:
    if isinstance(column.type, LargeBinary):
        return base64.b64decode
    return from_microseconds if isinstance(column.type, DateTime) else None
