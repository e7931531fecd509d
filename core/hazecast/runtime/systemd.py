"""Telling systemd that a service has started and is still working, as sd_notify(3) describes."""

import os
import socket
import time
from contextlib import suppress

NOTIFY_EVERY_S = 5.0


class Watchdog:
    """Feeds systemd's watchdog. It does nothing unless systemd started the process with Type=notify."""

    def __init__(self) -> None:
        self._address = os.environ.get("NOTIFY_SOCKET", "")
        if self._address.startswith("@"):
            # This stands for a socket in Linux's abstract namespace, whose names begin with a NUL.
            self._address = "\0" + self._address.removeprefix("@")
        self._next_due_s = 0.0

    def all_is_well(self) -> None:
        """Tell systemd that the service works. It is cheap, so call it on every turn of the main loop."""
        if not self._address or time.monotonic() < self._next_due_s:
            return
        self._next_due_s = time.monotonic() + NOTIFY_EVERY_S
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
            systemd.sendto(b"READY=1\nWATCHDOG=1", socket.MSG_DONTWAIT, self._address)
