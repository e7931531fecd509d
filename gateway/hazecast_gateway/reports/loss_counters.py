"""The count of what became of each node's reports. No I/O."""

from typing import NamedTuple

from hazecast.payloads.native import ACK_WINDOW
from hazecast_gateway.reports.decode import Numbering

# How many of a node's latest sequence numbers are remembered, to know a copy or a latecomer.
REMEMBERED_SAMPLES = 4 * ACK_WINDOW
_MAX_GAP_S = 3600
# The usual gap forgets a long one slowly, so that a burst of frames does not hide the pause between bursts.
_GAP_MEMORY = 0.97


class Account(NamedTuple):
    received: int = 0
    duplicates: int = 0
    lost: int | None = None
    waiting: int = 0
    dropped: int = 0
    heard_at_s: float | None = None
    gap_s: float = 0
    # A long gap counts as usual only when it comes a second time. The first may be an outage.
    longest_gap_s: float = 0
    boot: int | None = None
    highest: int | None = None
    # The latest of the numbers counted as lost. A node that keeps its samples may still send them.
    missing: tuple[int, ...] = ()

    def heard(self, at_s: float, *, is_copy: bool) -> "Account":
        gap_s = min(at_s - (self.heard_at_s or at_s), _MAX_GAP_S)
        return self._replace(
            received=self.received + 1,
            duplicates=self.duplicates + is_copy,
            waiting=self.waiting + (not is_copy),
            heard_at_s=at_s,
            gap_s=max(min(gap_s, self.longest_gap_s or gap_s), _GAP_MEMORY * self.gap_s),
            longest_gap_s=max(gap_s, _GAP_MEMORY * self.longest_gap_s),
        )

    def numbered(self, numbering: Numbering) -> "Account":
        """For the first copy of a sample."""
        sequence, modulus, boot = numbering[:3]
        if modulus is None:
            return self
        lost = self.lost or 0
        restarted = self._replace(lost=lost, boot=boot, highest=sequence, missing=())
        if self.highest is None or boot != self.boot:
            return restarted
        if sequence in self.missing:
            return self._replace(
                lost=lost - 1, missing=tuple(each for each in self.missing if each != sequence)
            )
        ahead = (sequence - self.highest) % modulus
        if ahead == 0 or (modulus - ahead < ACK_WINDOW and boot is not None):
            return self  # from before the first one that we saw
        # Without a boot number, a jump to the start of the count is taken for a restart.
        if ahead > modulus // 2 or (sequence <= 1 and ahead > ACK_WINDOW):
            return restarted
        skipped = ((sequence - back) % modulus for back in range(min(ahead - 1, ACK_WINDOW), 0, -1))
        recent = (
            each for each in (*self.missing, *skipped) if (sequence - each) % modulus <= REMEMBERED_SAMPLES
        )
        return self._replace(lost=lost + ahead - 1, highest=sequence, missing=tuple(recent))
