"""Reports on the gateway's disk. One leaves only when ingest's receipt names it."""

import secrets
import sqlite3
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from hazecast.errors import HazecastError
from hazecast_gateway.arrivals import Arrival
from hazecast_gateway.payload import ACK_WINDOW

FORMAT_VERSION = 1
# How many of each node's samples are remembered, to know a second copy of one.
REMEMBERED_SAMPLES = 4 * ACK_WINDOW
# Copies of a sample agree on its time, give or take delays on the way. A node that restarts without
# a random boot number may repeat a sequence number and its values, but at another time.
SAME_SAMPLE_WITHIN_S = 600

_SCHEMA = f"""
BEGIN;
CREATE TABLE reports (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, json TEXT NOT NULL);
CREATE TABLE samples (
    node TEXT, slot INTEGER, fingerprint TEXT NOT NULL, observed_at_s REAL NOT NULL, PRIMARY KEY (node, slot)
) WITHOUT ROWID;
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Outbox:
    """Safe to share between threads. A lock file keeps other processes out."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._turn = threading.Lock()
        self._owner = FileLock(f"{path}.lock")
        try:
            self._owner.acquire(timeout=0)
        except Timeout:
            raise HazecastError(
                f"Another gateway uses {path}. Stop it, or give this one its own HAZECAST_HOME."
            ) from None
        # Ids are never reused, not even by a copy of this file restored from a backup.
        self._id_prefix, self._ids_given = secrets.token_hex(8), 0
        with self._explained():
            self._connection = sqlite3.connect(path, check_same_thread=False)
            self._connection.execute("PRAGMA journal_mode = WAL")
            self._connection.execute("PRAGMA synchronous = FULL")
            (version,) = self._connection.execute("PRAGMA user_version").fetchone()
            if version == 0:
                self._connection.executescript(_SCHEMA)
            elif version != FORMAT_VERSION:
                raise HazecastError(
                    f"{path} has format {version}, which this release does not know. Upgrade Hazecast."
                )
            self.waiting: int = self._connection.execute("SELECT count(*) FROM reports").fetchone()[0]

    def put(self, arrivals: Sequence[Arrival]) -> int:
        """On disk when this returns. Gives the number that were not copies."""
        with self._turn, self._explained():
            with self._connection:
                rows = []
                for arrival in arrivals:
                    if self._is_first_copy(arrival):
                        self._ids_given += 1
                        report = arrival.report.model_copy(
                            update={"id": f"{self._id_prefix}-{self._ids_given}"}
                        )
                        rows.append((report.id, report.to_json()))
                self._connection.executemany("INSERT INTO reports (id, json) VALUES (?, ?)", rows)
            self.waiting += len(rows)
        return len(rows)

    def newest(self, limit: int, except_ids: Collection[str]) -> dict[str, str]:
        """JSON by report id. Newest first, so that live data goes before a backlog."""
        query = "SELECT id, json FROM reports ORDER BY position DESC LIMIT ?"
        with self._turn, self._explained():
            rows = self._connection.execute(query, (limit + len(except_ids),)).fetchall()
        return dict([row for row in rows if row[0] not in except_ids][:limit])

    def remove(self, ids: Collection[str]) -> None:
        with self._turn, self._explained():
            with self._connection:
                removed = self._connection.executemany("DELETE FROM reports WHERE id = ?", zip(ids)).rowcount
            self.waiting -= removed

    def close(self) -> None:
        self._connection.close()
        self._owner.release()

    def _is_first_copy(self, arrival: Arrival) -> bool:
        report, fingerprint, _ = arrival
        if report.sequence is None:
            return True
        slot, time_s = (report.node, report.sequence % REMEMBERED_SAMPLES), report.observed_at.timestamp()
        query = "SELECT fingerprint, observed_at_s FROM samples WHERE node = ? AND slot = ?"
        earlier = self._connection.execute(query, slot).fetchone()
        if earlier and earlier[0] == fingerprint and abs(earlier[1] - time_s) <= SAME_SAMPLE_WITHIN_S:
            return False
        self._connection.execute("REPLACE INTO samples VALUES (?, ?, ?, ?)", (*slot, fingerprint, time_s))
        return True

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise HazecastError(
                f"Cannot use the outbox {self._path}: {error}. Check that its disk has room. "
                "If the file is damaged, move it aside: `sqlite3 .recover` may save its reports."
            ) from error
