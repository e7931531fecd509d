"""Reports on the gateway's disk. One leaves only when ingest's receipt names it, or is counted as dropped."""

import json
import logging
import re
import secrets
import sqlite3
import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from hazecast.errors import HazecastError
from hazecast.identifiers import NODE_ADDRESS_PATTERN
from hazecast_gateway.clock.timestamps import STEP_S, Stamp, is_set
from hazecast_gateway.outbox import sqlite_file
from hazecast_gateway.reports.decode import Arrival
from hazecast_gateway.reports.loss_counters import REMEMBERED_SAMPLES, Account

log = logging.getLogger(__name__)

_T = TypeVar("_T")
_NODE_OF_ROW = "CASE WHEN json_valid(json) THEN json_extract(json, '$.node') END"


class OutboxError(HazecastError):
    """The disk is full or fails. Nothing of the call was stored."""


class Outbox:
    """Safe to share between threads. A lock file keeps other processes out."""

    def __init__(
        self, path: Path, limit_reports: int, boot: str, keep_alive: Callable[[], None] = lambda: None
    ) -> None:
        """`keep_alive` is called often while a damaged file is saved, which can take minutes."""
        self.limit_reports, self._keep_alive = limit_reports, keep_alive
        self._path, self._boot = path, boot[:13]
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
        self._boot_time_s = 0.0
        self._connection: sqlite3.Connection | None = None
        # Replaced whole after each commit, so other threads can read it without a lock.
        self.accounts: dict[str, Account] = {}
        self._changed: dict[str, Account] = {}
        self._lacks_accounts = False
        self.waiting = 0
        # Stays until the gateway restarts, so that someone sees it.
        self.damage: str | None = None
        try:
            self._transact(lambda _: None)
        except BaseException:
            self._owner.release()
            raise

    def put(self, arrivals: Sequence[Arrival], now: Stamp, dropped: Counter[str] | None = None) -> None:
        """On disk when this returns. `dropped` counts, by node, what was lost while the disk failed."""

        def work(connection: sqlite3.Connection) -> None:
            self._note_time(connection, now)
            rows = []
            for arrival in arrivals:
                report, stamp, numbering, _ = arrival
                is_copy = _is_copy(connection, arrival)
                account = self._account(report.node).heard(now.at.timestamp(), is_copy=is_copy)
                self._changed[report.node] = (
                    account.numbered(numbering) if numbering and not is_copy else account
                )
                if not is_copy:
                    self._ids_given += 1
                    report = report.model_copy(update={"id": f"{self._id_prefix}-{self._ids_given}"})
                    pending = (None, None) if stamp.confirmed else (self._boot, stamp.uptime_s)
                    rows.append((report.id, report.to_json(), *pending))
            connection.executemany("INSERT INTO reports (id, json, boot, uptime_s) VALUES (?, ?, ?, ?)", rows)
            for node, count in (dropped or {}).items():
                own = self._account(node)
                self._changed[node] = own._replace(received=own.received + count, dropped=own.dropped + count)
            if (excess := self.waiting + len(rows) - self.limit_reports) > 0:
                oldest = "position IN (SELECT position FROM reports ORDER BY position LIMIT ?)"
                self._delete(connection, oldest, [excess], dropped=True)

        self._transact(work)

    def newest(self, limit: int, except_ids: Collection[str], now: Stamp) -> dict[str, str]:
        """JSON by report id, with its time now final. Newest first, so live data goes before a backlog."""

        def work(connection: sqlite3.Connection) -> dict[str, str]:
            self._note_time(connection, now)
            while True:
                rows = connection.execute(
                    "SELECT position, reports.id, json, time_s + uptime_s FROM reports "
                    "LEFT JOIN boots ON boot = boots.id ORDER BY position DESC LIMIT ?",
                    (limit + len(except_ids),),
                )
                chosen = [row for row in rows if row[1] not in except_ids][:limit]
                texts = {
                    place: _sendable(name, text, at_s, self.accounts) for place, name, text, at_s in chosen
                }
                if not (damaged := [position for position, text in texts.items() if text is None]):
                    break
                self._drop_damaged(connection, damaged)
            connection.executemany(
                "UPDATE reports SET json = ?, boot = NULL, uptime_s = NULL WHERE position = ?",
                [(texts[position], position) for position, _, _, at_s in chosen if at_s is not None],
            )
            return {name: text for position, name, _, _ in chosen if (text := texts[position])}

        return self._transact(work)

    def note_time(self, now: Stamp) -> None:
        """So that a clock which is set repairs the waiting reports, even if the power fails next."""
        if abs(now.boot_time_s - self._boot_time_s) > STEP_S:
            self._transact(lambda connection: self._note_time(connection, now))

    def remove(self, ids: Collection[str]) -> None:
        named = "id IN (SELECT value FROM json_each(?))"
        self._transact(lambda connection: self._delete(connection, named, [json.dumps(list(ids))]))

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._owner.release()

    def _transact(self, work: Callable[[sqlite3.Connection], _T]) -> _T:
        with self._turn:
            try:
                try:
                    return self._attempt(work)
                except sqlite3.DatabaseError as error:
                    if not sqlite_file.is_damage(error):
                        raise
                self._recover()
                return self._attempt(work)
            except sqlite3.DatabaseError as error:
                raise OutboxError(
                    f"Cannot use the outbox {self._path}: {error}. Check that its disk has room and works."
                ) from error

    def _attempt(self, work: Callable[[sqlite3.Connection], _T]) -> _T:
        if self._connection is None:
            self._connection = sqlite_file.open_file(self._path)
            stored = self._connection.execute("SELECT node, json FROM accounts").fetchall()
            self.accounts = self.accounts or _readable_accounts(stored)
            self._lacks_accounts |= len(self.accounts) < len(stored)
            self.waiting = sum(account.waiting for account in self.accounts.values())
        self._changed, boot_time_s = {}, self._boot_time_s
        try:
            with self._connection as connection:
                if self._lacks_accounts:
                    connection.execute("DELETE FROM accounts")
                    self._recount(connection, new_nodes=True)
                result = work(connection)
                changed = [(node, json.dumps(each._asdict())) for node, each in self._changed.items()]
                connection.executemany("REPLACE INTO accounts VALUES (?, ?)", changed)
        except sqlite3.DatabaseError:
            self._boot_time_s = boot_time_s
            raise
        self._lacks_accounts = False
        if self._changed:
            before = (self.accounts[node].waiting for node in self._changed if node in self.accounts)
            self.waiting += sum(account.waiting for account in self._changed.values()) - sum(before)
            self.accounts = self.accounts | self._changed
        return result

    def _recover(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection, self._boot_time_s = None, 0.0
        saved = sqlite_file.salvage(self._path, self._keep_alive)

        def recount(connection: sqlite3.Connection) -> int:
            with sqlite_file.calling(connection, self._keep_alive):
                return self._recount(connection, new_nodes=True)

        lost = self._attempt(recount)
        self.damage = (
            f"The outbox was damaged: {saved.reports} waiting reports were saved, and {lost} are known to be "
            f"lost. The file is kept as {saved.kept_as.name}. Replace the disk or memory card."
        )
        log.error("%s", self.damage)

    def _account(self, node: str) -> Account:
        return self._changed.get(node) or self.accounts.get(node) or Account()

    def _delete(
        self, connection: sqlite3.Connection, where: str, values: Sequence[object], *, dropped: bool = False
    ) -> None:
        statement = f"DELETE FROM reports WHERE {where} RETURNING {_NODE_OF_ROW}"
        has_damaged_rows = False
        gone: Iterable[tuple[str]] = connection.execute(statement, values).fetchall()
        for (node,), count in Counter(gone).items():
            if node not in self.accounts and node not in self._changed:
                has_damaged_rows = True
                continue
            own = self._account(node)
            self._changed[node] = own._replace(
                waiting=own.waiting - count, dropped=own.dropped + count * dropped
            )
        if has_damaged_rows:
            self._recount(connection)

    def _drop_damaged(self, connection: sqlite3.Connection, positions: list[int]) -> None:
        """One of them would spoil its whole batch, every time that it was sent."""
        listed = "position IN (SELECT value FROM json_each(?))"
        self._delete(connection, listed, [json.dumps(positions)], dropped=True)
        self.damage = "The outbox held damaged reports, which were dropped. Replace the disk or memory card."
        log.error("%s This time: %d.", self.damage, len(positions))

    def _recount(self, connection: sqlite3.Connection, *, new_nodes: bool = False) -> int:
        """A damaged row may not say whose it was. Returns how many fewer wait than the accounts had."""
        found = Counter(dict(connection.execute(f"SELECT {_NODE_OF_ROW}, count(*) FROM reports GROUP BY 1")))
        lost = 0
        for node in {*self.accounts, *self._changed, *filter(_is_address, found if new_nodes else ())}:
            account = self._account(node)
            lost += (gone := max(account.waiting - found[node], 0))
            self._changed[node] = account._replace(waiting=found[node], dropped=account.dropped + gone)
        return lost

    def _note_time(self, connection: sqlite3.Connection, now: Stamp) -> None:
        if abs(now.boot_time_s - self._boot_time_s) > STEP_S:
            self._boot_time_s = now.boot_time_s
            connection.execute("REPLACE INTO boots VALUES (?, ?)", (self._boot, now.boot_time_s))


def _is_copy(connection: sqlite3.Connection, arrival: Arrival) -> bool:
    report, stamp, numbering, _ = arrival
    if numbering is None:
        return False
    slot, times = (
        (report.node, numbering.sequence % REMEMBERED_SAMPLES),
        (stamp.at.timestamp(), stamp.uptime_s),
    )
    query = "SELECT fingerprint, observed_at_s, uptime_s FROM samples WHERE node = ? AND slot = ?"
    fingerprint, *earlier = connection.execute(query, slot).fetchone() or (None, None, None)
    # The clock may have been set since, or the machine restarted, so either time will do.
    if fingerprint == numbering.fingerprint and any(
        then is not None and abs(then - time_s) <= numbering.copies_within_s
        for then, time_s in zip(earlier, times, strict=True)
    ):
        return True
    connection.execute("REPLACE INTO samples VALUES (?, ?, ?, ?, ?)", (*slot, numbering.fingerprint, *times))
    return False


def _is_address(node: object) -> bool:
    return isinstance(node, str) and bool(re.fullmatch(NODE_ADDRESS_PATTERN, node))


def _readable_accounts(rows: Iterable[tuple[str, str]]) -> dict[str, Account]:
    accounts = {}
    for node, text in rows:
        with suppress(ValueError, TypeError):
            if _is_address(node):
                accounts[node] = Account(**json.loads(text))
    return accounts


def _sendable(report_id: str, text: str, at_s: float | None, nodes: Collection[str]) -> str | None:
    """None if it is damaged so that no receipt would name it, or no account would count it."""
    with suppress(ValueError, TypeError, KeyError, OverflowError, OSError):
        report = json.loads(text)
        if isinstance(text, str) and report["id"] == report_id and report["node"] in nodes:
            return text if at_s is None else _with_time(report, at_s)
    return None


def _with_time(report: dict[str, Any], at_s: float) -> str:
    moment = datetime.fromtimestamp(at_s, UTC)
    if abs(moment - datetime.fromisoformat(report["observed_at"])).total_seconds() > 1 + STEP_S:
        report["observed_at"] = moment.isoformat()
    if not is_set(moment):  # ingest keeps it as rejected, with its content
        report = {name: report[name] for name in ("id", "node", "observed_at")} | {
            "error": "the gateway lost power before its clock was set, so the time is unknown",
            "untimed": report,
        }
    return json.dumps(report, separators=(",", ":"))
