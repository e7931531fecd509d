"""Run a real gateway whose clock is off by the seconds that a file names, and jumps when the file changes.

The arguments are the serial port and that file.
"""

import sys
import threading
from datetime import timedelta
from pathlib import Path

from hazecast.times import utc_now
from hazecast_cli.runtime.service_start import start_service
from hazecast_gateway.service import run_gateway

READ_EVERY_S = 0.1


class WrongClock:
    """A clock that follows the file."""

    def __init__(self, file):
        self._file = file
        self._ahead = self._read()

    def now(self):
        return utc_now() + self._ahead

    def follow(self, stop):
        while not stop.wait(READ_EVERY_S):
            self._ahead = self._read()

    def _read(self):
        return timedelta(seconds=float(self._file.read_text()))


def main():
    """Run until the process is stopped."""
    _, serial_path, clock_file = sys.argv
    settings, stop = start_service("gateway")
    clock = WrongClock(Path(clock_file))
    threading.Thread(target=clock.follow, args=[stop], daemon=True).start()
    run_gateway(settings, serial_path, stop, clock.now)


if __name__ == "__main__":
    main()
