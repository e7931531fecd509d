"""Keeping the nodes' accounts in step with the reports in the outbox file."""

import json
import re
import sqlite3
from contextlib import suppress

from hazecast.identifiers import NODE_ADDRESS_PATTERN
from hazecast_gateway.outbox import report_rows
from hazecast_gateway.outbox.report_rows import RowsByNode
from hazecast_gateway.reports.decode import Arrival
from hazecast_gateway.reports.loss_counters import NodeAccount

_EMPTY_ACCOUNT = NodeAccount()


class AccountBook:
    """The account of each node, both in memory and in the file.

    Each transaction calls `begin`, then the methods that record changes, then `save`, and after its commit
    `publish`. If the transaction fails, its changes are never published.
    """

    def __init__(self) -> None:
        # This is replaced whole after each commit, so other threads can read it without a lock.
        self.committed: dict[str, NodeAccount] = {}
        # The sum of the waiting reports in the committed accounts.
        self.waiting = 0
        self._changed: dict[str, NodeAccount] = {}
        self._has_unreadable_accounts = False

    def load(self, connection: sqlite3.Connection) -> None:
        """Read the accounts from a file that was just opened. After a salvage, those in memory are kept."""
        rows = connection.execute("SELECT node, json FROM accounts").fetchall()
        if not self.committed:
            self.committed = _readable_accounts(rows)
        if len(self.committed) < len(rows):
            self._has_unreadable_accounts = True
        self.waiting = sum(account.waiting for account in self.committed.values())

    def begin(self, connection: sqlite3.Connection) -> None:
        """Begin a transaction's changes. If stored accounts were damaged, the first change rebuilds them."""
        self._changed = {}
        if self._has_unreadable_accounts:
            connection.execute("DELETE FROM accounts")
            self.recount(connection, add_new_nodes=True)

    def save(self, connection: sqlite3.Connection) -> None:
        """Write the changed accounts, within the transaction."""
        rows = [(node, json.dumps(account._asdict())) for node, account in self._changed.items()]
        connection.executemany("REPLACE INTO accounts VALUES (?, ?)", rows)

    def publish(self) -> None:
        """Make the changes visible, now that the transaction has been committed."""
        self._has_unreadable_accounts = False
        if not self._changed:
            return
        waiting = self.waiting
        for node, account in self._changed.items():
            waiting += account.waiting - self.committed.get(node, _EMPTY_ACCOUNT).waiting
        self.waiting = waiting
        self.committed = self.committed | self._changed

    def record_arrival(self, arrival: Arrival, heard_at_s: float, *, is_copy: bool) -> None:
        """Count a report that has arrived, or a copy of one."""
        node = arrival.report.node
        account = self._current(node).after_arrival(heard_at_s, is_copy=is_copy)
        if arrival.numbering is not None and not is_copy:
            account = account.after_sequence_number(arrival.numbering)
        self._changed[node] = account

    def record_never_stored(self, node: str, count: int) -> None:
        """Count reports that arrived while the disk failed, and were dropped from memory."""
        account = self._current(node)
        self._changed[node] = account._replace(
            received=account.received + count, dropped=account.dropped + count
        )

    def record_deleted(self, connection: sqlite3.Connection, deleted: RowsByNode, *, dropped: bool) -> None:
        """Count reports that have left the file, because they were delivered or else `dropped`."""
        has_damaged_rows = False
        for node, count in deleted.items():
            if node not in self.committed and node not in self._changed:
                has_damaged_rows = True
                continue
            account = self._current(node)
            self._changed[node] = account._replace(
                waiting=account.waiting - count,
                dropped=account.dropped + count if dropped else account.dropped,
            )
        if has_damaged_rows:
            # A damaged row may not say whose it was. Only counting the rest shows whose report is gone.
            self.recount(connection, add_new_nodes=False)

    def recount(self, connection: sqlite3.Connection, *, add_new_nodes: bool) -> int:
        """Count the waiting reports afresh. Those that are gone count as dropped; return their number."""
        waiting_by_node = report_rows.count_by_node(connection)
        nodes = self.committed.keys() | self._changed.keys()
        if add_new_nodes:
            nodes.update(node for node in waiting_by_node if _is_address(node))
        total_gone = 0
        for node in nodes:
            account = self._current(node)
            gone = max(account.waiting - waiting_by_node[node], 0)
            total_gone += gone
            self._changed[node] = account._replace(
                waiting=waiting_by_node[node], dropped=account.dropped + gone
            )
        return total_gone

    def _current(self, node: str) -> NodeAccount:
        if node in self._changed:
            return self._changed[node]
        return self.committed.get(node, _EMPTY_ACCOUNT)


def _readable_accounts(rows: list[tuple[str, str]]) -> dict[str, NodeAccount]:
    accounts = {}
    for node, text in rows:
        if _is_address(node):
            with suppress(ValueError, TypeError):
                accounts[node] = NodeAccount(**json.loads(text))
    return accounts


def _is_address(node: object) -> bool:
    return isinstance(node, str) and re.fullmatch(NODE_ADDRESS_PATTERN, node) is not None
