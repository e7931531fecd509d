"""A radio that is not in API mode, as a new one is not. A pause, `+++` and a pause open its text commands."""

import time

from hazecast_gateway.xbee.api_mode import LOCAL_TIMEOUT_S, UNKNOWN_COMMAND, AtError
from hazecast_gateway.xbee.serial_port import Port

# The radio's GT is a second by default.
GUARD_S = 1.1
# It leaves command mode after CT without a command, which is 10 s by default.
_STAYS_S = 8.0
_TEXT_PARAMETERS = ("NI",)


class CommandMode:
    def __init__(self, port: Port) -> None:
        self.port = port
        self._open_until_s = 0.0

    def enter(self) -> bool:
        time.sleep(GUARD_S)
        self.port.discard_input()
        self.port.write(b"+++")
        # A radio that is on a network passes on what it hears, right up to its answer.
        answered = self._line(GUARD_S + 0.5, b"OK\r") is not None
        self._open_until_s = time.monotonic() + _STAYS_S * answered
        return answered

    def leave(self) -> None:
        """This applies what was set."""
        if time.monotonic() < self._open_until_s:
            self.port.write(b"ATCN\r")
            self._line(LOCAL_TIMEOUT_S, b"OK\r")
        self._open_until_s = 0.0

    def at(self, command: str, value: bytes = b"", address: None = None, *, queued: bool = False) -> bytes:
        """Like Radio.at. Here every value waits for AC or `leave`."""
        is_text, line = command in _TEXT_PARAMETERS, None
        if time.monotonic() < self._open_until_s or self.enter():
            self.port.write(
                b"AT" + command.encode() + (value if is_text else value.hex().upper().encode()) + b"\r"
            )
            line = self._line(LOCAL_TIMEOUT_S, b"\r")
        if line is None:
            raise AtError(
                f"The radio on {self.port.path} did not answer {command}. Check its power and cable."
            )
        self._open_until_s = time.monotonic() + _STAYS_S
        if line == b"ERROR":  # text mode does not say why
            raise AtError.refused(command, 1 if value else UNKNOWN_COMMAND)
        if line == b"OK" and (value or not is_text):
            return b""
        try:
            return line if is_text else bytes.fromhex(line.decode().zfill(len(line) + len(line) % 2))
        except ValueError:
            return line

    def _line(self, timeout_s: float, end: bytes) -> bytes | None:
        data, until_s = b"", time.monotonic() + timeout_s
        while end not in data and time.monotonic() < until_s and self.port.is_open:
            data += self.port.read()
        return data.partition(end)[0] if end in data else None
