"""The SQL for the outbox's table of waiting reports."""

import json
import sqlite3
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


def insert(connection: sqlite3.Connection, rows: Iterable[NewRow]) -> None:
    """Add reports at the new end of the queue."""
    connection.executemany("INSERT INTO reports (id, json, boot, uptime_s) VALUES (?, ?, ?, ?)", rows)


def newest(connection: sqlite3.Connection, limit: int, except_ids: Collection[str]) -> list[WaitingRow]:
    """Return up to `limit` reports, newest first."""
    query = """
        SELECT position, reports.id, json, boots.time_s + uptime_s
        FROM reports LEFT JOIN boots ON boot = boots.id
        ORDER BY position DESC LIMIT ?
    """
    rows = [
        WaitingRow(position, report_id, text, corrected_at_s)
        for position, report_id, text, corrected_at_s in connection.execute(query, (limit + len(except_ids),))
        if report_id not in except_ids
    ]
    return rows[:limit]


def set_final_json(connection: sqlite3.Connection, json_by_position: dict[int, str]) -> None:
    """Store the JSON in which reports have their final time, so that they are the same when sent again."""
    connection.executemany(
        "UPDATE reports SET json = ?, boot = NULL, uptime_s = NULL WHERE position = ?",
        [(text, position) for position, text in json_by_position.items()],
    )


def set_boot_time(connection: sqlite3.Connection, boot: str, time_s: float) -> None:
    """Store when a boot began, which corrects the time of all its reports whose time is not final."""
    connection.execute("REPLACE INTO boots VALUES (?, ?)", (boot, time_s))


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
