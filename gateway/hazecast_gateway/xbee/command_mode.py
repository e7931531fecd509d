"""A radio in transparent mode, as a new one is, which takes AT commands as lines of text.

A pause, `+++` and another pause put the radio into command mode (user guide, "Command mode").
"""

import time

from hazecast_gateway.xbee.api_mode import LOCAL_AT_TIMEOUT_S
from hazecast_gateway.xbee.at_errors import AtRefusedError, AtStatus, RadioSilentError
from hazecast_gateway.xbee.at_parameters import TEXT_PARAMETERS, bytes_from_hex
from hazecast_gateway.xbee.serial_port import SerialPort

# The pause around `+++` must last the radio's GT, which is one second by default.
GUARD_TIME_S = 1.1
ENTER_TIMEOUT_S = GUARD_TIME_S + 0.5
# The radio leaves command mode after CT without a command, which is 10 s by default.
_SURELY_OPEN_FOR_S = 8.0


class CommandModeRadio:
    """A radio that is put into command mode whenever it is given an AT command."""

    def __init__(self, port: SerialPort) -> None:
        self.port = port
        self._open_until_s = 0.0

    def enter(self) -> bool:
        """Try to enter command mode, and return whether a radio answered."""
        time.sleep(GUARD_TIME_S)
        self.port.discard_input()
        self.port.write(b"+++")
        # A radio that is on a network passes on what it hears right up to its answer, so that is skipped.
        if self._read_until(b"OK\r", ENTER_TIMEOUT_S) is None:
            return False
        self._note_activity()
        return True

    def leave(self) -> None:
        """Leave command mode, which applies the values that were set."""
        if self._is_in_command_mode():
            self.port.write(b"ATCN\r")
            self._read_until(b"OK\r", LOCAL_AT_TIMEOUT_S)
        self._open_until_s = 0.0

    def at(self, name: str, value: bytes = b"", *, queued: bool = False) -> bytes:
        """Carry out an AT command, as `ApiModeRadio.at` does.

        `queued` makes no difference, because in command mode every value waits for AC or `leave`.
        """
        is_text = name in TEXT_PARAMETERS
        argument = value if is_text else value.hex().upper().encode()
        answer = self._exchange(b"AT" + name.encode() + argument)
        if answer is None:
            raise RadioSilentError(
                f"The radio on {self.port.path} did not answer {name}. Check its power and cable."
            )
        if answer == b"ERROR":
            # Command mode does not say why. A read can only fail because there is no such command.
            raise AtRefusedError(name, AtStatus.ERROR if value else AtStatus.UNKNOWN_COMMAND)
        if is_text and not value:
            return answer  # A radio may be named "OK".
        if answer == b"OK":
            return b""
        try:
            return answer if is_text else bytes_from_hex(answer.decode())
        except ValueError:
            return answer

    def _exchange(self, line: bytes) -> bytes | None:
        """Send a line in command mode and return the radio's answer, or None if there is none."""
        if not self._is_in_command_mode() and not self.enter():
            return None
        self.port.write(line + b"\r")
        answer = self._read_until(b"\r", LOCAL_AT_TIMEOUT_S)
        if answer is not None:
            self._note_activity()
        return answer

    def _is_in_command_mode(self) -> bool:
        return time.monotonic() < self._open_until_s

    def _note_activity(self) -> None:
        self._open_until_s = time.monotonic() + _SURELY_OPEN_FOR_S

    def _read_until(self, ending: bytes, timeout_s: float) -> bytes | None:
        """Return what arrives before `ending`, or None if `ending` does not come in time."""
        data = b""
        deadline_s = time.monotonic() + timeout_s
        while ending not in data:
            if time.monotonic() >= deadline_s or not self.port.is_open:
                return None
            data += self.port.read()
        return data[: data.index(ending)]
