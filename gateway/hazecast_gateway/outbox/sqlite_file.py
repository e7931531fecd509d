"""The outbox's SQLite file: its tables, and opening it in the current format."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from hazecast.errors import HazecastError

# The first script makes format 1 from an empty file, and each later one makes the next format.
_MIGRATIONS = (
    # `reports` is the queue. `samples` remembers each node's latest samples, to recognize copies.
    """
    CREATE TABLE reports (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, json TEXT NOT NULL);
    CREATE TABLE samples (
        node TEXT, slot INTEGER, fingerprint TEXT NOT NULL, observed_at_s REAL NOT NULL,
        PRIMARY KEY (node, slot)
    ) WITHOUT ROWID;
    """,
    # A report that names a boot has no final time yet. Its time is that boot's time plus its uptime.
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
    # SQLite does not notice a changed byte within a value. Rows of earlier formats stay without a checksum.
    """
    ALTER TABLE reports ADD checksum INTEGER;
    ALTER TABLE boots ADD checksum INTEGER;
    """,
)
FORMAT_VERSION = len(_MIGRATIONS)

_INSTRUCTIONS_PER_KEEP_ALIVE = 1_000
# An extended result code of SQLite has its primary code in the low byte.
_PRIMARY_CODE_MASK = 0xFF


def open_file(path: Path) -> sqlite3.Connection:
    """Open or create an outbox file, and bring it up to the current format."""
    connection = sqlite3.connect(path, check_same_thread=False)
    connection.text_factory = lenient_text
    try:
        connection.execute("PRAGMA journal_mode = WAL")
        # An acknowledgement lets the node forget its sample, so a commit must survive a power cut.
        connection.execute("PRAGMA synchronous = FULL")
        _migrate(connection, path)
    except BaseException:
        connection.close()
        raise
    return connection


def lenient_text(data: bytes) -> str:
    """Decode a text column. A damaged byte is replaced, so that it does not make a whole query fail."""
    return data.decode(errors="replace")


def is_damage(error: sqlite3.Error) -> bool:
    """Say whether an error means that the file is damaged, as opposed to a full or failing disk."""
    primary_code = getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE_MASK
    return primary_code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


@contextmanager
def keeping_alive(connection: sqlite3.Connection, keep_alive: Callable[[], None]) -> Iterator[None]:
    """Call `keep_alive` again and again for as long as statements in the block make progress."""
    connection.set_progress_handler(keep_alive, _INSTRUCTIONS_PER_KEEP_ALIVE)
    try:
        yield
    finally:
        connection.set_progress_handler(None, 0)


def _migrate(connection: sqlite3.Connection, path: Path) -> None:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise HazecastError(
            f"{path} has format {version}, which this release does not know. Upgrade Hazecast."
        )
    for script in _MIGRATIONS[version:]:
        version += 1
        connection.executescript(f"BEGIN; {script} PRAGMA user_version = {version}; COMMIT;")
