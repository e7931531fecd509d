"""How long reports wait for the server to confirm the time, which is final once a report is sent."""

from contextlib import suppress
from pathlib import Path

# Another vendor's ingest may never tell the time. One that has told it before is only away, and while it is
# away nothing would be stored in any case.
STRANGER_WAIT_S, KNOWN_SERVER_WAIT_S = 10.0, 3600.0
AFTER_RECONNECT_S = 3.0


class ClockWait:
    """`marker` is a file that exists while the server is known to tell the time."""

    def __init__(self, marker: Path) -> None:
        self._marker, self._is_known = marker, marker.exists()
        self._waited_s = self._connected_s = 0.0

    @property
    def is_over(self) -> bool:
        limit_s = KNOWN_SERVER_WAIT_S if self._is_known else STRANGER_WAIT_S
        return self._waited_s >= limit_s and self._connected_s >= AFTER_RECONNECT_S

    @property
    def is_urgent(self) -> bool:
        """Whether to ask more often than usual, as ingest may be starting at the same time."""
        return 0 < self._waited_s < STRANGER_WAIT_S

    def reconnected(self) -> None:
        self._connected_s = 0.0

    def passed(self, seconds: float, *, confirmed: bool) -> None:
        """Only time on the broker counts."""
        self._connected_s += seconds
        self._waited_s = 0.0 if confirmed else self._waited_s + seconds
        if confirmed:
            self._remember(is_known=True)

    def receipted_unconfirmed(self) -> None:
        """The server is there, and has let the whole wait pass."""
        if self.is_over:
            self._remember(is_known=False)

    def _remember(self, *, is_known: bool) -> None:
        if is_known != self._is_known:
            self._is_known = is_known
            with suppress(OSError):  # the outbox tells of a failing disk
                if is_known:
                    self._marker.touch()
                else:
                    self._marker.unlink()
