"""The statements whose fast or idempotent form differs between the two databases."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import psycopg
from sqlalchemy import Connection, Table
from sqlalchemy.dialects import postgresql, sqlite

from hazecast_store.columns import UtcTime, to_microseconds


def insert(connection: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that knows ON CONFLICT."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def insert_rows(connection: Connection, table: Table, rows: Sequence[Sequence[Any]]) -> int:
    """Rows hold every column in order. Returns how many of them were new."""
    if not rows:
        return 0
    return insert_columns(
        connection, table, dict(zip(table.columns.keys(), zip(*rows, strict=True), strict=True))
    )


def insert_columns(connection: Connection, table: Table, columns: Mapping[str, Iterable[Any]]) -> int:
    """Returns how many rows were new. The shortest column ends the rows, so a constant can be repeated."""
    names = ", ".join(f'"{name}"' for name in columns)
    into = f"INSERT INTO {table.name} ({names})"
    if connection.dialect.name == "sqlite":
        stored = (
            map(to_microseconds, cells) if isinstance(table.c[name].type, UtcTime) else cells
            for name, cells in columns.items()
        )
        statement = f"{into} VALUES ({', '.join('?' * len(columns))}) ON CONFLICT DO NOTHING"
        return connection.exec_driver_sql(statement, list(zip(*stored, strict=False))).rowcount
    # COPY is many times faster than INSERT but cannot skip duplicates, hence the staging table.
    staging = f"staging_{table.name}"
    connection.exec_driver_sql(f"CREATE TEMP TABLE IF NOT EXISTS {staging} (LIKE {table.name})")
    driver = connection.connection.driver_connection
    assert isinstance(driver, psycopg.Connection)
    with driver.cursor() as cursor:
        with cursor.copy(f"COPY {staging} ({names}) FROM STDIN (FORMAT BINARY)") as copy:
            copy.set_types([table.c[name].type.compile(connection.dialect).lower() for name in columns])
            for row in zip(*columns.values(), strict=False):
                copy.write_row(row)
        new = cursor.execute(f"{into} SELECT {names} FROM {staging} ON CONFLICT DO NOTHING").rowcount
        cursor.execute(f"TRUNCATE {staging}")
    return new
