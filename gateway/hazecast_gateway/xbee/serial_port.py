"""The serial port of a radio."""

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

# A radio sends a frame without pauses, so a frame that is unfinished after this long is damaged.
SILENCE_S = 1.0
# A radio that takes no bytes must not hold up reading.
WRITE_TIMEOUT_S = 0.05
# Bytes are gathered for this long, so that frames come whole and several share one write to the disk.
GATHER_S = 0.02
# When this many bytes are waiting already, reading is behind and does not pause to gather more.
_BACKLOG_BYTES = 1000

# An adapter that goes away while it is being opened can fail in any of these ways.
if sys.platform == "win32":
    _OPEN_ERRORS = (OSError, ValueError)
else:
    import termios

    _OPEN_ERRORS = (OSError, ValueError, termios.error)
# Pyserial raises TypeError when another thread closes the port in the middle of a call.
_PORT_GONE_ERRORS = (OSError, TypeError)


class SerialPort:
    """A serial port that survives a pulled cable.

    A port that cannot be opened at the start is an error. One that goes away later reads as empty and
    ignores writes, until `reopen` succeeds.
    """

    def __init__(self, path: str, baud: int, read_timeout_s: float = SILENCE_S) -> None:
        self.path = path
        self.baud = baud
        self._read_timeout_s = read_timeout_s
        try:
            self._serial: serial.Serial | None = self._open()
        except _OPEN_ERRORS as error:
            raise HazecastError(f"Cannot open the serial port {path}: {_explain(error)}") from None

    @property
    def is_open(self) -> bool:
        """Whether the port is open, as far as the last read could tell."""
        return self._serial is not None

    def read(self) -> bytes:
        """Return what has arrived. That is nothing after the time-out, or when the port is gone."""
        if self._serial is None:
            return b""
        try:
            first_byte = self._serial.read(1)
            if not first_byte:
                return b""
            if self._serial.in_waiting < _BACKLOG_BYTES:
                time.sleep(GATHER_S)
            return first_byte + self._serial.read(self._serial.in_waiting)
        except OSError:
            log.error("Lost the serial port %s. Check the cable; it opens again by itself.", self.path)
            self.close()
            return b""

    def write(self, data: bytes) -> None:
        """Write to the port. A failure is ignored, because the next read tells whether the port is gone."""
        if (device := self._serial) is not None:
            with suppress(*_PORT_GONE_ERRORS):
                device.write(data)

    def interrupt(self) -> None:
        """End a read that is waiting on another thread."""
        if (device := self._serial) is not None:
            with suppress(*_PORT_GONE_ERRORS):
                device.cancel_read()

    def discard_input(self) -> None:
        """Throw away the bytes that have arrived and were not read."""
        if self._serial is not None:
            with suppress(OSError):
                self._serial.read(self._serial.in_waiting)

    def reopen(self) -> None:
        """Try once to open a port that went away."""
        with suppress(*_OPEN_ERRORS):
            self._serial = self._open()
            log.info("The serial port %s is back", self.path)

    def close(self) -> None:
        """Close the port, if it is open."""
        if self._serial is not None:
            with suppress(OSError):
                self._serial.close()
        self._serial = None

    def _open(self) -> serial.Serial:
        return serial.Serial(
            self.path, self.baud, timeout=self._read_timeout_s, write_timeout=WRITE_TIMEOUT_S, exclusive=True
        )


def _explain(error: Exception) -> str:
    """Return the cause of a failure to open a port, and its remedy."""
    code = error.errno if isinstance(error, OSError) else None
    if code == errno.EACCES:
        return (
            "permission denied. Add this user to the port's group, which is often dialout, and log in again."
        )
    if code in (errno.EAGAIN, errno.EBUSY):
        return "another program is using it. Stop that, or if it is a gateway, give radio commands --gateway."
    cause = os.strerror(code).lower() if code else "it is not a serial port"
    other_ports = sorted(port.device for port in comports())
    if other_ports:
        return f"{cause}. Give --serial one of: {', '.join(other_ports)}."
    return f"{cause}. No serial port was found here; plug the radio in."
