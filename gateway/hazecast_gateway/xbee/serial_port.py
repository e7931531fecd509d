"""The serial port of the coordinator."""

import errno
import logging
import os
import sys
import time
from contextlib import suppress

import serial
from serial.tools.list_ports import comports

from hazecast.errors import HazecastError

log = logging.getLogger(__name__)

# A radio sends a frame without pauses, so one that is unfinished after this long is damaged.
SILENCE_S = 1.0
# A radio that takes no bytes must not hold up reading.
WRITE_TIMEOUT_S = 0.05
# Bytes are gathered this long, so that frames come whole and several share one write to the disk.
GATHER_S = 0.02

# An adapter that goes away while it is being opened can fail in any of these ways.
if sys.platform == "win32":
    _OPEN_ERRORS = (OSError, ValueError)
else:
    import termios

    _OPEN_ERRORS = (OSError, ValueError, termios.error)


class Port:
    """A port that is wrong at the start is an error. One that goes away later can be opened again."""

    def __init__(self, path: str, baud: int, timeout_s: float = SILENCE_S) -> None:
        self.path, self.baud, self._timeout_s = path, baud, timeout_s
        try:
            self._serial: serial.Serial | None = self._open()
        except _OPEN_ERRORS as error:
            raise HazecastError(f"Cannot open the serial port {path}: {_explain(error)}") from None

    @property
    def is_open(self) -> bool:
        return self._serial is not None

    def read(self) -> bytes:
        """What has arrived, or nothing after the time-out or when the port is gone."""
        if self._serial is not None:
            try:
                if first := self._serial.read(1):
                    time.sleep(GATHER_S if self._serial.in_waiting < 1000 else 0)
                    return first + self._serial.read(self._serial.in_waiting)
            except OSError:
                log.error("Lost the serial port %s. Check the cable; it opens again by itself.", self.path)
                self.close()
        return b""

    def write(self, data: bytes) -> None:
        # The next read tells whether the port is gone. Closed under a write, pyserial raises TypeError.
        if (line := self._serial) is not None:
            with suppress(OSError, TypeError):
                line.write(data)

    def interrupt(self) -> None:
        """Ends a read on another thread."""
        if (line := self._serial) is not None:
            with suppress(OSError, TypeError):
                line.cancel_read()

    def discard_input(self) -> None:
        if self._serial is not None:
            with suppress(OSError):
                self._serial.read(self._serial.in_waiting)

    def reopen(self) -> None:
        with suppress(*_OPEN_ERRORS):
            self._serial = self._open()
            log.info("The serial port %s is back", self.path)

    def close(self) -> None:
        if self._serial is not None:
            with suppress(OSError):
                self._serial.close()
        self._serial = None

    def _open(self) -> serial.Serial:
        return serial.Serial(
            self.path, self.baud, timeout=self._timeout_s, write_timeout=WRITE_TIMEOUT_S, exclusive=True
        )


def _explain(error: Exception) -> str:
    code = error.errno if isinstance(error, OSError) else None
    if code == errno.EACCES:
        return (
            "permission denied. Add this user to the port's group, which is often dialout, and log in again."
        )
    if code in (errno.EAGAIN, errno.EBUSY):
        return "another program is using it. Stop that, or if it is a gateway, give radio commands --gateway."
    ports = ", ".join(sorted(port.device for port in comports()))
    remedy = (
        f"Give --serial one of: {ports}." if ports else "No serial port was found here; plug the radio in."
    )
    return f"{os.strerror(code).lower() if code else 'it is not a serial port'}. {remedy}"
