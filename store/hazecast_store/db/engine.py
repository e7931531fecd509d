"""Connections and transactions on SQLite and PostgreSQL."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Literal, TypeAlias

import psycopg
from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, func, make_url, select, text

from hazecast.errors import HazecastError
from hazecast_store.db.bulk_insert import insert
from hazecast_store.db.schema import revisions

__all__ = ["POOL_SIZE", "Connection", "Database", "StoreUnavailableError", "count_revision"]

# Connections that are kept open. Ten more are made when needed.
POOL_SIZE = 8
CONNECT_TIMEOUT_S = 5
# SQLite has one writer at a time, and a large import is one transaction.
SQLITE_WAIT_S = 120
# At most, for each connection. With SQLite's 2 MB, a long history rewrites its index pages again and again.
SQLITE_CACHE_KIB = 32_000

Lock: TypeAlias = Literal[
    "migrate", "network", "hourly", "decoding", "models", "forecasts", "alerts", "tokens"
]


class StoreUnavailableError(HazecastError):
    """The database cannot be used for now. The transaction did not commit, or it is not known to have."""


class Database:
    def __init__(self, location: str | Path) -> None:
        """From a URL, or the path of a SQLite file."""
        is_path = isinstance(location, Path)
        self._url = URL.create("sqlite", database=str(location)) if is_path else _checked(str(location))
        self._sqlite = self._url.drivername == "sqlite"
        self._engine = _sqlite_engine(self._url) if self._sqlite else _postgresql_engine(self._url)

    def __str__(self) -> str:
        """Where it is, without credentials."""
        url = self._url
        return (
            str(url.database)
            if self._sqlite
            else f"{url.host or 'localhost'}:{url.port or 5432}/{url.database}"
        )

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """All statements see one moment of the database."""
        with self._connect() as connection:
            if self._sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self, lock: Lock | None = None) -> Iterator[Connection]:
        """One transaction, durable on return. Writers that name the same lock take turns."""
        with self._connect() as connection:
            if self._sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            elif lock:
                connection.execute(
                    select(func.pg_advisory_xact_lock(zlib.crc32(f"hazecast {lock}".encode())))
                )
            transaction = connection.get_transaction()
            yield connection
            is_rolled_back = connection.get_transaction() is not transaction
            if lock and lock != "migrate" and not is_rolled_back:
                count_revision(connection, lock)
            connection.commit()

    def revisions(self) -> dict[Lock, int]:
        """How many transactions have been made under each lock."""
        with self._connect() as connection:
            return {row.name: row.number for row in connection.execute(select(revisions))}

    def describe(self, connection: Connection) -> tuple[str, datetime | None]:
        """What kind it is, and its own clock if it has one."""
        if self._sqlite:
            return f"SQLite {sqlite3.sqlite_version}", None
        extension = connection.scalar(
            text("SELECT extversion FROM pg_extension WHERE extname = 'timescaledb'")
        )
        kind = f"TimescaleDB {extension}" if extension else "PostgreSQL without TimescaleDB"
        return kind, connection.scalar(select(func.clock_timestamp()))

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except (exc.DBAPIError, exc.TimeoutError, psycopg.Error, sqlite3.Error) as error:
            cause = error.orig if isinstance(error, exc.DBAPIError) else error
            if not _is_outage(cause):
                raise
            remedy = (
                "that the file is a Hazecast database on a disk with room, which you may write to"
                if self._sqlite
                else "that the server runs and lets this user create tables"
            )
            raise StoreUnavailableError(
                f"Cannot use the database at {self}: {str(cause).splitlines()[0].rstrip('.')}. "
                f"Check the database_url setting, and {remedy}."
            ) from error


def count_revision(connection: Connection, lock: Lock) -> None:
    counted = insert(connection, revisions).values(name=lock, number=1)
    one_more = {"number": revisions.c.number + 1}
    connection.execute(counted.on_conflict_do_update(index_elements=["name"], set_=one_more))


def _is_outage(error: BaseException | None) -> bool:
    """As opposed to a fault in our statement. A damaged SQLite file raises the bare DatabaseError."""
    outages = (
        sqlite3.OperationalError,
        psycopg.OperationalError,
        psycopg.errors.InsufficientPrivilege,
        psycopg.errors.ReadOnlySqlTransaction,
        exc.TimeoutError,
    )
    return isinstance(error, outages) or type(error) is sqlite3.DatabaseError


def _checked(typed: str) -> URL:
    try:
        url = make_url(typed)
    except (exc.ArgumentError, ValueError):
        url = URL.create("unknown")
    # After a bare @ in a password, its rest would be taken for the host, and shown in errors.
    if url.get_backend_name() in ("postgres", "postgresql") and typed.count("@") <= 1:
        if unknown := set(url.query) - {each.keyword.decode() for each in psycopg.pq.Conninfo.get_defaults()}:
            raise HazecastError(
                f"Bad setting, database_url: PostgreSQL has no option {min(unknown)!r}. "
                "For TLS, write ?sslmode=verify-full."
            )
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(drivername="sqlite")
    raise HazecastError(
        "Bad setting, database_url: write it like postgresql://user:password@host/name or sqlite:////path/file.db."
        " In a password, write @ as %40."
    )


def _postgresql_engine(url: URL) -> Engine:
    options = {"connect_timeout": CONNECT_TIMEOUT_S, "keepalives_idle": 30, "tcp_user_timeout": 60_000}
    return create_engine(
        url, pool_size=POOL_SIZE, pool_pre_ping=True, hide_parameters=True, connect_args=options
    )


def _sqlite_engine(url: URL) -> Engine:
    # The driver would begin transactions late and leave schema changes out, so Database begins them.
    engine = create_engine(
        url,
        pool_size=POOL_SIZE,
        hide_parameters=True,
        connect_args={"timeout": SQLITE_WAIT_S, "isolation_level": None},
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        if connection.execute("PRAGMA journal_mode").fetchone() != ("wal",):
            # SQLite does not wait when two processes make this switch at once: one of them fails.
            with FileLock(Path(f"{url.database}.lock")):
                connection.execute("PRAGMA journal_mode = WAL")
        connection.execute(
            "PRAGMA synchronous = FULL"
        )  # a receipt promises that the row survives a power cut
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute(f"PRAGMA cache_size = -{SQLITE_CACHE_KIB}")

    return engine
