"""Telling systemd that a service has started and still turns, as sd_notify(3) describes."""

import os
import socket
import time
from contextlib import suppress

TELL_EVERY_S = 5.0


class Watchdog:
    """Does nothing unless systemd started the process with Type=notify."""

    def __init__(self) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        self._due_s = 0.0

    def all_is_well(self) -> None:
        if self._address and time.monotonic() >= self._due_s:
            self._due_s = time.monotonic() + TELL_EVERY_S
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
                systemd.sendto(b"READY=1\nWATCHDOG=1", socket.MSG_DONTWAIT, self._address)
