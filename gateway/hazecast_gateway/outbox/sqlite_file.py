"""The outbox's SQLite file: opening it, bringing it up to date, and saving what a damaged one still holds."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from hazecast.errors import HazecastError

# Each takes the file from the version of its place in the list to the next.
_MIGRATIONS = (
    """
    CREATE TABLE reports (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, json TEXT NOT NULL);
    CREATE TABLE samples (
        node TEXT, slot INTEGER, fingerprint TEXT NOT NULL, observed_at_s REAL NOT NULL,
        PRIMARY KEY (node, slot)
    ) WITHOUT ROWID;
    """,
    # A report with a boot has no final time yet: it is that boot's time plus the uptime.
    """
    ALTER TABLE reports ADD boot TEXT;
    ALTER TABLE reports ADD uptime_s REAL;
    ALTER TABLE samples ADD uptime_s REAL;
    CREATE TABLE boots (id TEXT PRIMARY KEY, time_s REAL NOT NULL);
    CREATE TABLE accounts (node TEXT PRIMARY KEY, json TEXT NOT NULL);
    INSERT INTO accounts
        SELECT json_extract(json, '$.node'), json_object('received', count(*), 'waiting', count(*))
        FROM reports GROUP BY 1;
    """,
)
FORMAT_VERSION = len(_MIGRATIONS)
_SALVAGE_STEP = 500
# How many steps in a row may find nothing, when the damage hides where the reports end.
_BLIND_STEPS = 200
_INSTRUCTIONS_PER_CALL = 1_000


class Salvage(NamedTuple):
    kept_as: Path
    reports: int


def open_file(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, check_same_thread=False)
    connection.text_factory = _lenient_text
    try:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")  # an acknowledgement promises the report to the node
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise HazecastError(
                f"{path} has format {version}, which this release does not know. Upgrade Hazecast."
            )
        for reached, script in enumerate(_MIGRATIONS[version:], version + 1):
            connection.executescript(f"BEGIN; {script} PRAGMA user_version = {reached}; COMMIT;")
    except BaseException:
        connection.close()
        raise
    return connection


def is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


@contextmanager
def calling(connection: sqlite3.Connection, keep_alive: Callable[[], None]) -> Iterator[None]:
    """For as long as statements make progress."""
    connection.set_progress_handler(keep_alive, _INSTRUCTIONS_PER_CALL)
    try:
        yield
    finally:
        connection.set_progress_handler(None, 0)


def salvage(path: Path, keep_alive: Callable[[], None]) -> Salvage:
    """Puts a new file with every readable row in the place of a damaged one, which is kept beside it."""
    fresh = path.with_name(f"{path.name}.new")
    fresh.unlink(missing_ok=True)
    with (
        closing(sqlite3.connect(path)) as old,
        closing(open_file(fresh)) as new,
        new,
        calling(new, keep_alive),
    ):
        old.text_factory = _lenient_text
        for table in ("boots", "accounts", "samples"):
            with suppress(sqlite3.DatabaseError):
                for row in old.execute(f"SELECT * FROM {table}"):
                    new.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
        rows = ((*row, None, None)[:5] for row in _readable_reports(old))
        new.executemany("INSERT OR IGNORE INTO reports SELECT ?1, ?2, ?3, ?4, ?5 WHERE json_valid(?3)", rows)
        new.execute("DELETE FROM accounts WHERE NOT json_valid(json)")
        (count,) = new.execute("SELECT count(*) FROM reports").fetchone()
    names = (path.with_name(f"{path.name}.damaged-{number}") for number in range(1, 10**6))
    kept_as = next(name for name in names if not name.exists())
    for suffix in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            Path(f"{path}{suffix}").rename(f"{kept_as}{suffix}")
    fresh.rename(path)
    return Salvage(kept_as, count)


def _lenient_text(data: bytes) -> str:
    """A damaged byte must not make a whole query fail."""
    return data.decode(errors="replace")


def _readable_reports(connection: sqlite3.Connection) -> Iterator[tuple[Any, ...]]:
    """By ranges of position, and row by row where a range fails: a bad page then costs only its own rows."""

    def rows(first: int, last: int) -> list[tuple[Any, ...]]:
        try:
            return connection.execute(
                "SELECT * FROM reports WHERE position BETWEEN ? AND ?", (first, last)
            ).fetchall()
        except sqlite3.DatabaseError:
            middle = (first + last) // 2
            return [] if first == last else rows(first, middle) + rows(middle + 1, last)

    def end(function: str) -> int | None:
        try:
            position: int | None = connection.execute(f"SELECT {function}(position) FROM reports").fetchone()[
                0
            ]
        except sqlite3.DatabaseError:
            return None
        return position

    lowest, highest = end("min"), end("max")
    position, step = (lowest, _SALVAGE_STEP) if lowest else (highest, -_SALVAGE_STEP)
    empty_steps = 0
    while (
        position and position > 0 and (empty_steps < _BLIND_STEPS or (lowest and position <= (highest or 0)))
    ):
        found = rows(*sorted((position, position + step)))
        empty_steps = 0 if found else empty_steps + 1
        yield from found
        position += step
