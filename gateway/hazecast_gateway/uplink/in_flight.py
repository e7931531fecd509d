"""Which reports are on their way to ingest. This module does no I/O."""

from collections.abc import Collection
from typing import NamedTuple

BATCH_REPORTS = 200
MAX_BATCHES = 4
RESEND_AFTER_S = 10.0


class _SentBatch(NamedTuple):
    sent_s: float
    unreceipted_ids: set[str]


class InFlightBatches:
    """The batches that were sent and still wait for their receipts.

    Any report in the outbox that is not in flight may be sent. So to forget a batch is to send it again.
    """

    def __init__(self) -> None:
        self._batches: list[_SentBatch] = []

    @property
    def ids(self) -> set[str]:
        """The ids of all reports that are in flight."""
        ids: set[str] = set()
        for batch in self._batches:
            ids |= batch.unreceipted_ids
        return ids

    @property
    def has_room(self) -> bool:
        """Whether another batch may be sent."""
        return len(self._batches) < MAX_BATCHES

    def add(self, ids: Collection[str], now_s: float) -> None:
        """Note that a batch was sent."""
        self._batches.append(_SentBatch(now_s, set(ids)))

    def settle(self, receipted_ids: Collection[str], now_s: float) -> None:
        """Remove the reports that have a receipt, and forget batches that have waited too long for one."""
        still_in_flight = []
        for batch in self._batches:
            unreceipted_ids = batch.unreceipted_ids.difference(receipted_ids)
            if unreceipted_ids and now_s - batch.sent_s < RESEND_AFTER_S:
                still_in_flight.append(_SentBatch(batch.sent_s, unreceipted_ids))
        self._batches = still_in_flight
