"""The serial port of the coordinator."""

import errno
import logging
import os
from contextlib import suppress

import serial
from serial.tools.list_ports import comports

from hazecast.errors import HazecastError

log = logging.getLogger(__name__)

# A radio sends a frame without pauses, so one that is unfinished after this long is damaged.
SILENCE_S = 1.0
# A radio that takes no bytes must not hold up reading.
WRITE_TIMEOUT_S = 0.05


class Port:
    """A port that is wrong at the start is an error. One that goes away later can be opened again."""

    def __init__(self, path: str, baud: int) -> None:
        self.path, self.baud = path, baud
        try:
            self._serial: serial.Serial | None = self._open()
        except (OSError, ValueError) as error:
            raise HazecastError(f"Cannot open the serial port {path}: {_explain(error)}") from None

    @property
    def is_open(self) -> bool:
        return self._serial is not None

    def read(self) -> bytes:
        """What has arrived, or nothing after SILENCE_S or when the port is gone."""
        if self._serial is not None:
            try:
                return (first := self._serial.read(1)) and first + self._serial.read(self._serial.in_waiting)
            except OSError:
                log.error("Lost the serial port %s. Check the cable; it opens again by itself.", self.path)
                self.close()
        return b""

    def write(self, data: bytes) -> None:
        if self._serial is not None:
            with suppress(OSError):  # the next read tells whether the port is gone
                self._serial.write(data)

    def reopen(self) -> None:
        with suppress(OSError):
            self._serial = self._open()
            log.info("The serial port %s is back", self.path)

    def close(self) -> None:
        if self._serial is not None:
            with suppress(OSError):
                self._serial.close()
        self._serial = None

    def _open(self) -> serial.Serial:
        return serial.Serial(
            self.path, self.baud, timeout=SILENCE_S, write_timeout=WRITE_TIMEOUT_S, exclusive=True
        )


def _explain(error: OSError | ValueError) -> str:
    code = error.errno if isinstance(error, OSError) else None
    if code == errno.EACCES:
        return (
            "permission denied. Add this user to the port's group, which is often dialout, and log in again."
        )
    if code in (errno.EAGAIN, errno.EBUSY):
        return "another program is using it. Stop that program."
    ports = ", ".join(sorted(port.device for port in comports()))
    remedy = (
        f"Give --serial one of: {ports}." if ports else "No serial port was found here; plug the radio in."
    )
    return f"{os.strerror(code).lower() if code else 'it is not a serial port'}. {remedy}"
