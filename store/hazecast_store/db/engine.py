"""Transactions and locks, which behave alike on SQLite and PostgreSQL."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import psycopg
from sqlalchemy import URL, Connection, exc, func, select, text

from hazecast.errors import HazecastError
from hazecast_store.db import drivers
from hazecast_store.db.bulk_insert import insert
from hazecast_store.db.drivers import POOL_SIZE
from hazecast_store.db.schema import revisions

__all__ = ["POOL_SIZE", "Connection", "Database", "Lock", "StoreUnavailableError", "count_revision"]

# The subjects on which writers take turns.
Lock: TypeAlias = Literal[
    "migrate", "network", "hourly", "decoding", "models", "forecasts", "alerts", "tokens"
]


class StoreUnavailableError(HazecastError):
    """The database cannot be used for now. The transaction did not commit, or it is not known to have."""


class DatabaseDescription(NamedTuple):
    """The kind and version of a database, and the time on its server if it has one."""

    kind: str
    server_time: datetime | None


class Database:
    """A pool of connections to one database, which are used through `read` and `write`."""

    def __init__(self, location: str | Path) -> None:
        """Prepare to connect to a URL, or to the SQLite file at a path."""
        if isinstance(location, Path):
            self._url = URL.create("sqlite", database=str(location))
        else:
            self._url = drivers.parse_database_url(location)
        self._is_sqlite = self._url.drivername == "sqlite"
        make_engine = drivers.sqlite_engine if self._is_sqlite else drivers.postgresql_engine
        self._engine = make_engine(self._url)

    def __str__(self) -> str:
        """Say where the database is, without credentials."""
        url = self._url
        if self._is_sqlite:
            return str(url.database)
        return f"{url.host or 'localhost'}:{url.port or 5432}/{url.database}"

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Open a transaction in which all statements see the same moment of the database."""
        with self._connect() as connection:
            if self._is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self, lock: Lock | None = None) -> Iterator[Connection]:
        """Open a transaction that is durable when the block ends. Writers that name one lock take turns."""
        with self._connect() as connection:
            if self._is_sqlite:
                # SQLite has one lock for all writers.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            elif lock:
                lock_number = zlib.crc32(f"hazecast {lock}".encode())
                connection.execute(select(func.pg_advisory_xact_lock(lock_number)))
            transaction = connection.get_transaction()
            yield connection
            is_rolled_back = connection.get_transaction() is not transaction
            if lock and lock != "migrate" and not is_rolled_back:
                count_revision(connection, lock)
            connection.commit()

    def revisions(self) -> dict[Lock, int]:
        """Return how many transactions have been committed under each lock."""
        with self._connect() as connection:
            return {row.name: row.number for row in connection.execute(select(revisions))}

    def describe(self, connection: Connection) -> DatabaseDescription:
        """Ask the database what kind it is, and what time its server has."""
        if self._is_sqlite:
            return DatabaseDescription(f"SQLite {sqlite3.sqlite_version}", server_time=None)
        version = connection.scalar(text("SELECT extversion FROM pg_extension WHERE extname = 'timescaledb'"))
        kind = f"TimescaleDB {version}" if version else "PostgreSQL without TimescaleDB"
        return DatabaseDescription(kind, server_time=connection.scalar(select(func.clock_timestamp())))

    def close(self) -> None:
        """Close the connections that are not in use."""
        self._engine.dispose()

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        """Lend a connection, and turn each kind of outage into a `StoreUnavailableError`."""
        try:
            with self._engine.connect() as connection:
                yield connection
        except (exc.DBAPIError, exc.TimeoutError, psycopg.Error, sqlite3.Error) as error:
            cause = error.orig if isinstance(error, exc.DBAPIError) else error
            if not drivers.is_outage(cause):
                raise
            raise StoreUnavailableError(self._describe_outage(cause)) from error

    def _describe_outage(self, cause: BaseException | None) -> str:
        reason = str(cause).splitlines()[0].rstrip(".")
        if self._is_sqlite:
            remedy = "that the file is a Hazecast database on a disk with room, which you may write to"
        else:
            remedy = "that the server runs and lets this user create tables"
        return f"Cannot use the database at {self}: {reason}. Check the database_url setting, and {remedy}."


def count_revision(connection: Connection, lock: Lock) -> None:
    """Count one more transaction under a lock, which tells readers that its subject has changed."""
    first = insert(connection, revisions).values(name=lock, number=1)
    one_more = {"number": revisions.c.number + 1}
    connection.execute(first.on_conflict_do_update(index_elements=["name"], set_=one_more))
