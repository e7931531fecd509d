"""Setting up SQLAlchemy for SQLite and for PostgreSQL, and telling an outage from a bug."""

import sqlite3
from pathlib import Path

import psycopg
from filelock import FileLock
from sqlalchemy import URL, Engine, create_engine, event, exc, make_url

from hazecast.errors import HazecastError

# This many connections are kept open. SQLAlchemy makes ten more when they are needed.
POOL_SIZE = 8
CONNECT_TIMEOUT_S = 5
# SQLite has one writer at a time, and a large import is one transaction.
SQLITE_WAIT_S = 120
# The most for each connection. With SQLite's default of 2 MB, a long history rewrites its index pages
# again and again.
SQLITE_CACHE_KIB = 32_000

_URL_ADVICE = (
    "Bad setting, database_url: write it like postgresql://user:password@host/name or "
    "sqlite:////path/file.db. In a password, write @ as %40."
)
_OUTAGES = (
    sqlite3.OperationalError,
    psycopg.OperationalError,
    psycopg.errors.InsufficientPrivilege,
    psycopg.errors.ReadOnlySqlTransaction,
    exc.TimeoutError,
)


def parse_database_url(text: str) -> URL:
    """Check the `database_url` setting, and name the driver that we use for it."""
    try:
        url = make_url(text)
    except (exc.ArgumentError, ValueError):
        raise HazecastError(_URL_ADVICE) from None
    backend = url.get_backend_name()
    # After a bare @ in a password, the rest of it would be taken for the host and shown in errors.
    if backend in ("postgres", "postgresql") and text.count("@") <= 1:
        _check_postgresql_options(url)
        return url.set(drivername="postgresql+psycopg")
    if backend == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(drivername="sqlite")
    raise HazecastError(_URL_ADVICE)


def _check_postgresql_options(url: URL) -> None:
    allowed = {option.keyword.decode() for option in psycopg.pq.Conninfo.get_defaults()}
    if unknown := set(url.query) - allowed:
        raise HazecastError(
            f"Bad setting, database_url: PostgreSQL has no option {min(unknown)!r}. "
            "For TLS, write ?sslmode=verify-full."
        )


def postgresql_engine(url: URL) -> Engine:
    """Make an engine that notices within about a minute when its server has gone."""
    options = {"connect_timeout": CONNECT_TIMEOUT_S, "keepalives_idle": 30, "tcp_user_timeout": 60_000}
    return create_engine(
        url, pool_size=POOL_SIZE, pool_pre_ping=True, hide_parameters=True, connect_args=options
    )


def sqlite_engine(url: URL) -> Engine:
    """Make an engine whose file several processes can share, and whose commits survive a power cut."""
    # The driver would begin transactions late and leave schema changes out of them. With no isolation
    # level it begins none, and `Database` begins them itself.
    options = {"timeout": SQLITE_WAIT_S, "isolation_level": None}
    engine = create_engine(url, pool_size=POOL_SIZE, hide_parameters=True, connect_args=options)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        if connection.execute("PRAGMA journal_mode").fetchone() != ("wal",):
            # SQLite does not wait when two processes make this switch at once: one of them fails.
            with FileLock(Path(f"{url.database}.lock")):
                connection.execute("PRAGMA journal_mode = WAL")
        # A receipt promises the gateway that its report survives a power cut.
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute(f"PRAGMA cache_size = -{SQLITE_CACHE_KIB}")

    return engine


def is_outage(error: BaseException | None) -> bool:
    """Tell whether an error means that the database is unusable, and not that our statement is wrong."""
    # A damaged SQLite file raises the bare DatabaseError.
    return isinstance(error, _OUTAGES) or type(error) is sqlite3.DatabaseError
