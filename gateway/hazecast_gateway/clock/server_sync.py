"""How long reports wait for the server to confirm the time. A report's time is final once it is sent."""

from contextlib import suppress
from pathlib import Path

# Another vendor's ingest may never tell the time, so a server that has not yet told it gets a short wait.
NEW_SERVER_WAIT_S = 10.0
# A server that has told the time before is only away, and meanwhile it would store nothing in any case.
KNOWN_SERVER_WAIT_S = 3600.0
# After a reconnect, the server gets at least this long to answer.
RECONNECT_WAIT_S = 3.0


class ClockWait:
    """Measures how long the gateway has waited for the server's time. Only time on the broker counts."""

    def __init__(self, marker_file: Path) -> None:
        """Begin the wait. `marker_file` exists for as long as the server is known to tell the time."""
        self._marker_file = marker_file
        self._server_tells_time = marker_file.exists()
        self._waited_s = 0.0
        self._connected_s = 0.0

    @property
    def is_over(self) -> bool:
        """Whether reports should now go with the gateway's own time."""
        limit_s = KNOWN_SERVER_WAIT_S if self._server_tells_time else NEW_SERVER_WAIT_S
        return self._waited_s >= limit_s and self._connected_s >= RECONNECT_WAIT_S

    @property
    def is_urgent(self) -> bool:
        """Whether to ask more often than usual, since ingest may be starting at the same time."""
        return 0 < self._waited_s < NEW_SERVER_WAIT_S

    def reconnected(self) -> None:
        """Note that the gateway has a new connection to the broker."""
        self._connected_s = 0.0

    def add_connected_time(self, seconds: float, *, confirmed: bool) -> None:
        """Count time spent on the broker. `confirmed` says whether the server has told the time by now."""
        self._connected_s += seconds
        if confirmed:
            self._waited_s = 0.0
            self._remember(server_tells_time=True)
        else:
            self._waited_s += seconds

    def note_receipt_without_time(self) -> None:
        """Note that the server is there. If it let the whole wait pass, it is one that tells no time."""
        if self.is_over:
            self._remember(server_tells_time=False)

    def _remember(self, *, server_tells_time: bool) -> None:
        if server_tells_time == self._server_tells_time:
            return
        self._server_tells_time = server_tells_time
        with suppress(OSError):  # The outbox reports a failing disk.
            if server_tells_time:
                self._marker_file.touch()
            else:
                self._marker_file.unlink()
