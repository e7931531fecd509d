"""The statements whose fast or idempotent form differs between the two databases."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter
from typing import Any, TypeAlias

import psycopg
from sqlalchemy import Connection, Table
from sqlalchemy.dialects import postgresql, sqlite

from hazecast_store.db.column_types import UtcTime, to_microseconds

# The shortest column ends the rows, so a constant can be repeated.
Columns: TypeAlias = Mapping[str, Iterable[Any]]


def insert(connection: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that knows ON CONFLICT."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def insert_rows(
    connection: Connection, table: Table, rows: Sequence[Sequence[Any]], on_conflict: str = "DO NOTHING"
) -> int:
    """Rows hold every column in order. Returns how many of them were written."""
    if not rows:
        return 0
    columns = dict(zip(table.columns.keys(), zip(*rows, strict=True), strict=True))
    return insert_columns(connection, table, columns, on_conflict)


def insert_columns(
    connection: Connection, table: Table, columns: Columns, on_conflict: str = "DO NOTHING"
) -> int:
    """Returns how many rows were written."""
    if connection.dialect.name == "sqlite":
        statement = _sqlite_insert(table, columns, on_conflict)
        return connection.exec_driver_sql(statement, list(_sqlite_rows(table, columns))).rowcount
    with _staged(connection, table, columns) as (cursor, statement):
        return cursor.execute(f"{statement} ON CONFLICT {on_conflict}").rowcount


def insert_counting(connection: Connection, table: Table, columns: Columns, by: str) -> Counter[Any]:
    """Counts the new rows by their value in one column, in whose order they come."""
    if connection.dialect.name == "sqlite":
        statement, cursor = _sqlite_insert(table, columns, "DO NOTHING"), connection.connection.cursor()
        counts: Counter[Any] = Counter()
        for value, rows in groupby(_sqlite_rows(table, columns), itemgetter(list(columns).index(by))):
            cursor.executemany(statement, list(rows))
            counts[value] = cursor.rowcount
        return +counts
    with _staged(connection, table, columns) as (staging, statement):
        new = f"{statement} ON CONFLICT DO NOTHING RETURNING {by}"
        return Counter(
            dict(staging.execute(f"WITH new AS ({new}) SELECT {by}, count(*) FROM new GROUP BY 1"))
        )


def _names(columns: Columns) -> str:
    return ", ".join(f'"{name}"' for name in columns)


def _sqlite_insert(table: Table, columns: Columns, on_conflict: str) -> str:
    marks = ", ".join("?" * len(columns))
    return f"INSERT INTO {table.name} ({_names(columns)}) VALUES ({marks}) ON CONFLICT {on_conflict}"


def _sqlite_rows(table: Table, columns: Columns) -> Iterator[tuple[Any, ...]]:
    stored = (
        map(to_microseconds, cells) if isinstance(table.c[name].type, UtcTime) else cells
        for name, cells in columns.items()
    )
    return zip(*stored, strict=False)


@contextmanager
def _staged(
    connection: Connection, table: Table, columns: Columns
) -> Iterator[tuple[psycopg.Cursor[Any], str]]:
    """COPY is many times faster than INSERT but cannot skip duplicates, hence a staging table."""
    staging, names = f"staging_{table.name}", _names(columns)
    connection.exec_driver_sql(f"CREATE TEMP TABLE IF NOT EXISTS {staging} (LIKE {table.name})")
    driver = connection.connection.driver_connection
    assert isinstance(driver, psycopg.Connection)
    with driver.cursor() as cursor:
        with cursor.copy(f"COPY {staging} ({names}) FROM STDIN (FORMAT BINARY)") as copy:
            copy.set_types([table.c[name].type.compile(connection.dialect).lower() for name in columns])
            for row in zip(*columns.values(), strict=False):
                copy.write_row(row)
        yield cursor, f"INSERT INTO {table.name} ({names}) SELECT {names} FROM {staging}"
        cursor.execute(f"TRUNCATE {staging}")
