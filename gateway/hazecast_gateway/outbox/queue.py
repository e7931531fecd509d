"""The outbox: the reports that wait on the gateway's disk.

A report leaves the outbox only when ingest's receipt names it, or else it is counted as dropped.
"""

import logging
import secrets
import sqlite3
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from hazecast.errors import HazecastError
from hazecast_gateway.clock.timestamps import CLOCK_STEP_S, GatewayTime
from hazecast_gateway.outbox import duplicate_samples, report_rows, sqlite_file
from hazecast_gateway.outbox.node_counts import AccountBook
from hazecast_gateway.outbox.report_rows import NewRow
from hazecast_gateway.outbox.salvage import salvage
from hazecast_gateway.outbox.sendable import sendable_json
from hazecast_gateway.reports.decode import Arrival
from hazecast_gateway.reports.loss_counters import NodeAccount

log = logging.getLogger(__name__)

_Result = TypeVar("_Result")

# A boot's id is stored with each report, so it is shortened. This much still tells boots apart.
_BOOT_ID_LENGTH = 13


class OutboxError(HazecastError):
    """The disk is full or fails. Nothing of the call that raised this was stored."""


class Outbox:
    """The queue of reports in one SQLite file. Each public method is one transaction.

    It is safe to share between threads, and a lock file keeps other processes out. When the file turns out
    to be damaged, what is readable is moved to a new file and the call goes on.
    """

    def __init__(
        self, path: Path, limit_reports: int, boot: str, keep_alive: Callable[[], None] = lambda: None
    ) -> None:
        """Open the outbox. `keep_alive` is called often during a salvage, which can take minutes."""
        self.limit_reports = limit_reports
        # What damage was found. It stays until the gateway restarts, so that someone sees it.
        self.damage: str | None = None
        self._path = path
        self._boot = boot[:_BOOT_ID_LENGTH]
        self._keep_alive = keep_alive
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._book = AccountBook()
        self._stored_boot_time_s = 0.0
        # With a random prefix, ids are never reused, not even by a copy of the file from a backup.
        self._id_prefix = secrets.token_hex(8)
        self._ids_given = 0

        self._file_lock = _lock_out_other_processes(path)
        try:
            # An empty transaction opens the file, so that a fault shows at the start.
            self._transact(lambda connection: None)
        except BaseException:
            self._file_lock.release()
            raise

    @property
    def accounts(self) -> Mapping[str, NodeAccount]:
        """The account of each node, as of the last commit. The mapping that is returned never changes."""
        return self._book.committed

    @property
    def waiting(self) -> int:
        """The number of reports in the outbox."""
        return self._book.waiting

    def put(
        self, arrivals: Sequence[Arrival], now: GatewayTime, never_stored: Mapping[str, int] | None = None
    ) -> None:
        """Add the reports that are no copies. They are on disk when this returns.

        `never_stored` counts, by node, the reports that were dropped from memory while the disk failed.
        """

        def store(connection: sqlite3.Connection) -> None:
            self._store_boot_time(connection, now)
            new_rows = []
            for arrival in arrivals:
                is_new = duplicate_samples.remember_if_new(connection, arrival)
                self._book.record_arrival(arrival, now.at.timestamp(), is_copy=not is_new)
                if is_new:
                    new_rows.append(self._new_row(arrival))
            report_rows.insert(connection, new_rows)
            for node, count in (never_stored or {}).items():
                self._book.record_never_stored(node, count)
            excess = self.waiting + len(new_rows) - self.limit_reports
            if excess > 0:
                oldest = report_rows.delete_oldest(connection, excess)
                self._book.record_deleted(connection, oldest, dropped=True)

        self._transact(store)

    def newest(self, limit: int, except_ids: Collection[str], now: GatewayTime) -> dict[str, str]:
        """Return the JSON of up to `limit` reports by their ids, and make their times final.

        The newest come first, so that live data goes before a backlog.
        """

        def read(connection: sqlite3.Connection) -> dict[str, str]:
            self._store_boot_time(connection, now)
            while True:
                batch = self._read_batch(connection, limit, except_ids)
                if batch is not None:
                    return batch

        return self._transact(read)

    def remove(self, ids: Collection[str]) -> None:
        """Delete the reports that a receipt names. Unknown ids are ignored."""

        def delete(connection: sqlite3.Connection) -> None:
            delivered = report_rows.delete_by_id(connection, ids)
            self._book.record_deleted(connection, delivered, dropped=False)

        self._transact(delete)

    def note_time(self, now: GatewayTime) -> None:
        """If the clock has been set, correct the waiting reports at once, in case the power fails next."""
        if self._has_clock_stepped(now):
            self._transact(lambda connection: self._store_boot_time(connection, now))

    def close(self) -> None:
        """Close the file, and let other processes open it."""
        self._close_connection()
        self._file_lock.release()

    def _new_row(self, arrival: Arrival) -> NewRow:
        self._ids_given += 1
        report_id = f"{self._id_prefix}-{self._ids_given}"
        text = arrival.report.model_copy(update={"id": report_id}).to_json()
        if arrival.observed.confirmed:
            return NewRow(report_id, text)
        return NewRow(report_id, text, self._boot, arrival.observed.uptime_s)

    def _read_batch(
        self, connection: sqlite3.Connection, limit: int, except_ids: Collection[str]
    ) -> dict[str, str] | None:
        """Return the newest reports. If some of them are damaged, drop those and return None instead."""
        accounted_nodes = self.accounts
        json_by_id = {}
        newly_timed = {}
        damaged_positions = []
        for row in report_rows.newest(connection, limit, except_ids):
            text = sendable_json(row, accounted_nodes)
            if text is None:
                damaged_positions.append(row.position)
                continue
            json_by_id[row.id] = text
            if row.corrected_at_s is not None:
                newly_timed[row.position] = text
        if damaged_positions:
            self._drop_damaged(connection, damaged_positions)
            return None
        report_rows.set_final_json(connection, newly_timed)
        return json_by_id

    def _drop_damaged(self, connection: sqlite3.Connection, positions: list[int]) -> None:
        """Drop damaged reports, since one of them would spoil its whole batch each time that it was sent."""
        damaged = report_rows.delete_by_position(connection, positions)
        self._book.record_deleted(connection, damaged, dropped=True)
        self.damage = "The outbox held damaged reports, which were dropped. Replace the disk or memory card."
        log.error("%s This time: %d.", self.damage, len(positions))

    def _has_clock_stepped(self, now: GatewayTime) -> bool:
        return abs(now.boot_time_s - self._stored_boot_time_s) > CLOCK_STEP_S

    def _store_boot_time(self, connection: sqlite3.Connection, now: GatewayTime) -> None:
        if self._has_clock_stepped(now):
            self._stored_boot_time_s = now.boot_time_s
            report_rows.set_boot_time(connection, self._boot, now.boot_time_s)

    def _transact(self, work: Callable[[sqlite3.Connection], _Result]) -> _Result:
        """Run `work` in a transaction. If the file is damaged, salvage it and run `work` once more."""
        with self._lock:
            try:
                try:
                    return self._run_once(work)
                except sqlite3.DatabaseError as error:
                    if not sqlite_file.is_damage(error):
                        raise
                self._salvage()
                return self._run_once(work)
            except sqlite3.DatabaseError as error:
                raise OutboxError(
                    f"Cannot use the outbox {self._path}: {error}. Check that its disk has room and works."
                ) from error

    def _run_once(self, work: Callable[[sqlite3.Connection], _Result]) -> _Result:
        if self._connection is None:
            self._connection = sqlite_file.open_file(self._path)
            self._book.load(self._connection)
        boot_time_before_s = self._stored_boot_time_s
        try:
            with self._connection as connection:
                self._book.begin(connection)
                result = work(connection)
                self._book.save(connection)
        except sqlite3.DatabaseError:
            # The transaction was rolled back, and any new boot time with it.
            self._stored_boot_time_s = boot_time_before_s
            raise
        self._book.publish()
        return result

    def _salvage(self) -> None:
        self._close_connection()
        self._connection = None
        self._stored_boot_time_s = 0.0
        result = salvage(self._path, self._keep_alive)

        def recount(connection: sqlite3.Connection) -> int:
            with sqlite_file.keeping_alive(connection, self._keep_alive):
                return self._book.recount(connection, add_new_nodes=True)

        lost_reports = self._run_once(recount)
        self.damage = (
            f"The outbox was damaged: {result.saved_reports} waiting reports were saved, "
            f"and {lost_reports} are known to be lost. "
            f"The file is kept as {result.kept_as.name}. Replace the disk or memory card."
        )
        log.error("%s", self.damage)

    def _close_connection(self) -> None:
        if self._connection is not None:
            self._connection.close()


def _lock_out_other_processes(path: Path) -> FileLock:
    lock = FileLock(f"{path}.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise HazecastError(
            f"Another gateway uses {path}. Stop it, or give this one its own HAZECAST_HOME."
        ) from None
    return lock
