"""The serial line: a pseudo-terminal behind a path that stays the same when the cable is pulled."""

import os
import select
import termios
import time
import tty
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from hazecast.errors import HazecastError


class Line:
    def __init__(self, path: Path | None) -> None:
        if path and path.exists() and path.resolve().parent != Path("/dev/pts"):
            raise HazecastError(f"{path} exists. Choose another path for the simulated port.")
        self._folder = TemporaryDirectory(prefix="hazecast-")
        self.path = path or Path(self._folder.name, "radio")
        self._ends: tuple[int, int] | None = None
        self.connect(plugged=True)

    def connect(self, *, plugged: bool) -> None:
        if plugged and self._ends is None:
            # The host's end stays open here too, so that the line survives a gateway that comes and goes.
            ours, hosts = self._ends = os.openpty()
            tty.setraw(hosts)
            os.set_blocking(ours, False)
            self.path.unlink(missing_ok=True)
            self.path.symlink_to(os.ttyname(hosts))
        elif not plugged and self._ends is not None:
            self.path.unlink(missing_ok=True)
            for end in self._ends:
                os.close(end)
            self._ends = None

    def host_is_at(self, baud: int) -> bool:
        return self._ends is not None and termios.tcgetattr(self._ends[1])[5] == getattr(
            termios, f"B{baud}", None
        )

    def read(self, timeout_s: float) -> bytes:
        if self._ends is None:
            time.sleep(timeout_s)
        elif select.select(self._ends[:1], [], [], timeout_s)[0]:
            return os.read(self._ends[0], 65_536)
        return b""

    def write(self, data: bytes) -> None:
        """As on a real line, what nobody reads is lost."""
        if self._ends is not None:
            with suppress(BlockingIOError):
                os.write(self._ends[0], data)

    def close(self) -> None:
        self.connect(plugged=False)
        self._folder.cleanup()
