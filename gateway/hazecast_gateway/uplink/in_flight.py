"""Which reports are on their way to ingest. No I/O."""

from collections.abc import Collection
from dataclasses import dataclass, field

BATCH_REPORTS = 200
MAX_BATCHES = 4
RESEND_AFTER_S = 10.0


@dataclass
class Window:
    """A report that is not in the window may be sent, so to forget a batch is to send it again."""

    _batches: list[tuple[float, set[str]]] = field(default_factory=list)

    @property
    def ids(self) -> set[str]:
        return {report_id for _, ids in self._batches for report_id in ids}

    @property
    def has_room(self) -> bool:
        return len(self._batches) < MAX_BATCHES

    def sent(self, ids: Collection[str], now_s: float) -> None:
        self._batches.append((now_s, set(ids)))

    def settle(self, receipted: Collection[str], now_s: float) -> None:
        """Drops what has a receipt, and forgets what has waited too long for one."""
        self._batches = [
            (sent_s, open_ids)
            for sent_s, ids in self._batches
            if now_s - sent_s < RESEND_AFTER_S and (open_ids := ids.difference(receipted))
        ]
