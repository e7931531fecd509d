"""The SQL for the outbox's table of waiting reports."""

import json
import sqlite3
import zlib
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple, TypeAlias

# A number of rows for each node. The key is whatever a row's JSON names as its node, so for a damaged row it
# may be None or no address.
RowsByNode: TypeAlias = Counter[str]

_NODE_OF_ROW = "CASE WHEN json_valid(json) THEN json_extract(json, '$.node') END"


class NewRow(NamedTuple):
    """A report to insert. It has a boot and an uptime if its time is not final yet."""

    id: str
    json: str
    boot: str | None = None
    uptime_s: float | None = None


class WaitingRow(NamedTuple):
    """A report as it was read back, which may be damaged."""

    position: int
    id: str
    json: str
    # The time that its boot and uptime now give, in seconds since 1970. It is None if its time is final.
    corrected_at_s: float | None
    # Whether its checksum holds.
    is_intact: bool


def insert(connection: sqlite3.Connection, rows: Iterable[NewRow]) -> None:
    """Add reports at the new end of the queue."""
    connection.executemany(
        "INSERT INTO reports (id, json, boot, uptime_s, checksum) VALUES (?, ?, ?, ?, ?)",
        [(*row, _checksum(row.json, row.boot, row.uptime_s)) for row in rows],
    )


def newest(connection: sqlite3.Connection, limit: int, except_ids: Collection[str]) -> list[WaitingRow]:
    """Return up to `limit` reports, newest first."""
    query = """
        SELECT position, reports.id, json, boot, uptime_s, reports.checksum, boots.time_s, boots.checksum
        FROM reports LEFT JOIN boots ON boot = boots.id
        ORDER BY position DESC LIMIT ?
    """
    rows = []
    for cells in connection.execute(query, (limit + len(except_ids),)):
        position, report_id, text, boot, uptime_s, checksum, boot_time_s, boot_checksum = cells
        if report_id in except_ids:
            continue
        is_intact = _is_intact(checksum, text, boot, uptime_s)
        corrected_at_s = None
        if is_intact and isinstance(uptime_s, float) and boot_time_s is not None:
            corrected_at_s = _checked_boot_time_s(boot_time_s, boot_checksum) + uptime_s
        rows.append(WaitingRow(position, report_id, text, corrected_at_s, is_intact))
    return rows[:limit]


def set_final_json(connection: sqlite3.Connection, json_by_position: dict[int, str]) -> None:
    """Store the JSON in which reports have their final time, so that they are the same when sent again."""
    connection.executemany(
        "UPDATE reports SET json = ?, boot = NULL, uptime_s = NULL, checksum = ? WHERE position = ?",
        [(text, _checksum(text, None, None), position) for position, text in json_by_position.items()],
    )


def set_boot_time(connection: sqlite3.Connection, boot: str, time_s: float) -> None:
    """Store when a boot began, which corrects the time of all its reports whose time is not final."""
    connection.execute("REPLACE INTO boots VALUES (?, ?, ?)", (boot, time_s, _checksum(time_s)))


def count_by_node(connection: sqlite3.Connection) -> RowsByNode:
    """Count all reports. This reads the whole table."""
    query = f"SELECT {_NODE_OF_ROW}, count(*) FROM reports GROUP BY 1"
    return Counter(dict(connection.execute(query)))


def delete_by_id(connection: sqlite3.Connection, ids: Collection[str]) -> RowsByNode:
    """Delete reports by their ids, and count those that were there."""
    return _delete(connection, "id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))


def delete_by_position(connection: sqlite3.Connection, positions: list[int]) -> RowsByNode:
    """Delete reports by their positions, and count them."""
    return _delete(connection, "position IN (SELECT value FROM json_each(?))", json.dumps(positions))


def delete_oldest(connection: sqlite3.Connection, count: int) -> RowsByNode:
    """Delete the oldest reports, and count them."""
    return _delete(connection, "position IN (SELECT position FROM reports ORDER BY position LIMIT ?)", count)


def _delete(connection: sqlite3.Connection, condition: str, parameter: str | int) -> RowsByNode:
    deleted = connection.execute(
        f"DELETE FROM reports WHERE {condition} RETURNING {_NODE_OF_ROW}", (parameter,)
    )
    return Counter(node for (node,) in deleted.fetchall())


def _checked_boot_time_s(time_s: object, checksum: object) -> float:
    """Return a boot's time. A damaged one counts as 1970, so its reports go as those of an unset clock."""
    if isinstance(time_s, float) and _is_intact(checksum, time_s):
        return time_s
    return 0.0


def _is_intact(checksum: object, *cells: object) -> bool:
    """Tell whether cells still have their checksum. Those that an earlier format wrote have none."""
    return checksum is None or checksum == _checksum(*cells)


def _checksum(*cells: object) -> int:
    """Return the CRC-32 of some cells. It is stored, so the way it is computed must never change."""
    # SQLite gives a whole number back from a REAL column as a float.
    texts = [str(float(cell) if isinstance(cell, int) else cell) for cell in cells]
    return zlib.crc32("\n".join(texts).encode())
