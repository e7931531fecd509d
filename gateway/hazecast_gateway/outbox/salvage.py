"""Saving what a damaged outbox file still holds."""

import itertools
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from hazecast_gateway.outbox.sqlite_file import keeping_alive, lenient_text, open_file

_POSITIONS_PER_STEP = 500
# When the damage hides where the reports end, the search stops after this many empty steps in a row.
_MAX_EMPTY_STEPS = 200
# A report's position, id, JSON, boot, uptime and checksum. A file of an earlier format lacks the last ones.
_REPORT_COLUMN_COUNT = 6

# The columns of a damaged row may hold anything.
_Row: TypeAlias = tuple[object, ...]


class SalvageResult(NamedTuple):
    """Where the damaged file was put, and how many reports were saved from it."""

    kept_as: Path
    saved_reports: int


def salvage(path: Path, keep_alive: Callable[[], None]) -> SalvageResult:
    """Replace a damaged file by a new one that has every readable row. The damaged file is kept beside it."""
    new_path = path.with_name(f"{path.name}.new")
    new_path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as damaged, closing(open_file(new_path)) as new:
        damaged.text_factory = lenient_text
        with new, keeping_alive(new, keep_alive):
            for table in ("boots", "accounts", "samples"):
                _copy_until_damage(table, damaged, new)
            new.execute("DELETE FROM accounts WHERE NOT json_valid(json)")
            saved_reports = _copy_reports(damaged, new)
    kept_as = _move_aside(path)
    new_path.rename(path)
    return SalvageResult(kept_as, saved_reports)


def _copy_until_damage(table: str, damaged: sqlite3.Connection, new: sqlite3.Connection) -> None:
    with suppress(sqlite3.DatabaseError):
        rows = damaged.execute(f"SELECT * FROM {table}")
        # A file of an earlier format has fewer columns.
        names = ", ".join(name for name, *_ in rows.description)
        for row in rows:
            placeholders = ", ".join("?" for _ in row)
            new.execute(f"INSERT INTO {table} ({names}) VALUES ({placeholders})", row)


def _copy_reports(damaged: sqlite3.Connection, new: sqlite3.Connection) -> int:
    """Copy the readable reports whose JSON is valid, and return how many they are."""
    rows = ((*row, None, None, None)[:_REPORT_COLUMN_COUNT] for row in _readable_reports(damaged))
    new.executemany("INSERT OR IGNORE INTO reports SELECT ?1, ?2, ?3, ?4, ?5, ?6 WHERE json_valid(?3)", rows)
    (count,) = new.execute("SELECT count(*) FROM reports").fetchone()
    return int(count)


def _move_aside(path: Path) -> Path:
    """Rename a file and its write-ahead log to the first free name, and return that name."""
    names = (path.with_name(f"{path.name}.damaged-{number}") for number in itertools.count(1))
    kept_as = next(name for name in names if not name.exists())
    for suffix in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            Path(f"{path}{suffix}").rename(f"{kept_as}{suffix}")
    return kept_as


def _readable_reports(connection: sqlite3.Connection) -> Iterator[_Row]:
    """Yield the reports by ranges of position, beginning at an end of the table that can still be found."""
    lowest = _end_position(connection, "min")
    highest = _end_position(connection, "max")
    if lowest:
        position = lowest
        step = _POSITIONS_PER_STEP
    elif highest:
        position = highest
        step = -_POSITIONS_PER_STEP
    else:
        return

    empty_steps = 0
    while position > 0:
        is_between_known_ends = lowest and highest and position <= highest
        if empty_steps >= _MAX_EMPTY_STEPS and not is_between_known_ends:
            return
        first, last = sorted((position, position + step))
        rows = _readable_rows_between(connection, first, last)
        empty_steps = 0 if rows else empty_steps + 1
        yield from rows
        position += step


def _readable_rows_between(connection: sqlite3.Connection, first: int, last: int) -> list[_Row]:
    """Read a range of positions. A range that fails is halved, so a bad page costs only its own rows."""
    query = "SELECT * FROM reports WHERE position BETWEEN ? AND ?"
    try:
        return connection.execute(query, (first, last)).fetchall()
    except sqlite3.DatabaseError:
        if first == last:
            return []
    middle = (first + last) // 2
    lower_half = _readable_rows_between(connection, first, middle)
    upper_half = _readable_rows_between(connection, middle + 1, last)
    return lower_half + upper_half


def _end_position(connection: sqlite3.Connection, function: Literal["min", "max"]) -> int | None:
    """Return the lowest or highest position, or None if the table is empty or the damage hides it."""
    try:
        (position,) = connection.execute(f"SELECT {function}(position) FROM reports").fetchone()
    except sqlite3.DatabaseError:
        return None
    return position if isinstance(position, int) else None
