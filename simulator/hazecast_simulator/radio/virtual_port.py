"""The simulated serial port: a pseudo-terminal behind a path that stays the same when the cable is pulled."""

import os
import select
import termios
import time
import tty
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from hazecast.errors import HazecastError

_MAX_READ_BYTES = 65_536


class _Terminal(NamedTuple):
    """The file descriptors of a pseudo-terminal's two ends."""

    radio_end: int
    # This end is held open here too, so that the line survives a gateway that comes and goes.
    host_end: int


class VirtualPort:
    """The radio's side of a serial port. The host opens `path`."""

    def __init__(self, path: Path | None) -> None:
        """Create the port at `path`, or else in a temporary folder."""
        # A link to a pseudo-terminal is left over from an earlier run. Anything else must not be replaced.
        if path is not None and path.exists() and path.resolve().parent != Path("/dev/pts"):
            raise HazecastError(f"{path} exists. Choose another path for the simulated port.")
        self._folder = TemporaryDirectory(prefix="hazecast-")
        self.path = path or Path(self._folder.name, "radio")
        self._terminal: _Terminal | None = None
        self.plug_in()

    def plug_in(self) -> None:
        """Make the port appear, if it is not there."""
        if self._terminal is not None:
            return
        self._terminal = _Terminal(*os.openpty())
        tty.setraw(self._terminal.host_end)
        os.set_blocking(self._terminal.radio_end, False)
        self.path.unlink(missing_ok=True)
        self.path.symlink_to(os.ttyname(self._terminal.host_end))

    def unplug(self) -> None:
        """Make the port vanish, as it does when a USB cable is pulled."""
        if self._terminal is None:
            return
        self.path.unlink(missing_ok=True)
        os.close(self._terminal.radio_end)
        os.close(self._terminal.host_end)
        self._terminal = None

    def host_uses_baud(self, baud: int) -> bool:
        """Say whether the host has set its end of the port to this rate."""
        if self._terminal is None:
            return False
        *_flags, _input_speed, output_speed, _control_characters = termios.tcgetattr(self._terminal.host_end)
        # termios names its speeds B9600, B115200 and so on.
        return bool(output_speed == getattr(termios, f"B{baud}", None))

    def read(self, timeout_s: float) -> bytes:
        """Return what the host has written, waiting up to `timeout_s` for it."""
        if self._terminal is None:
            time.sleep(timeout_s)
            return b""
        readable, _, _ = select.select([self._terminal.radio_end], [], [], timeout_s)
        return os.read(self._terminal.radio_end, _MAX_READ_BYTES) if readable else b""

    def write(self, data: bytes) -> None:
        """Write to the host. As on a real line, what nobody reads is lost."""
        if self._terminal is not None:
            with suppress(BlockingIOError):
                os.write(self._terminal.radio_end, data)

    def close(self) -> None:
        """Remove the port for good."""
        self.unplug()
        self._folder.cleanup()
