"""The simulated radio in transparent mode, where it takes AT commands as text. This module does no I/O.

Only `+++` between two pauses, and the commands after it, are meant for the radio. Other bytes are ignored.
"""

from collections.abc import Callable, Iterator

from hazecast_gateway.xbee.at_errors import AtStatus
from hazecast_gateway.xbee.at_parameters import TEXT_PARAMETERS, bytes_from_hex
from hazecast_simulator.radio.at_registers import AtResult

# These are the factory values of GT and CT.
GUARD_TIME_S = 1.0
COMMAND_MODE_TIMEOUT_S = 10.0

_ENTER_SEQUENCE = b"+++"
_MAX_TYPED_BYTES = 200


class TextCommandHandler:
    """Follows what the host types, and answers it while the radio is in command mode."""

    def __init__(self, execute_at: Callable[[str, bytes], AtResult]) -> None:
        self._execute_at = execute_at
        self._typed = b""
        self._last_typed_s = 0.0
        self._command_mode_until_s = 0.0

    def respond(self, chunk: bytes, now_s: float) -> Iterator[bytes]:
        """Take the bytes that have come, which is none in a pause, and yield the lines that answer them."""
        is_after_pause = now_s - self._last_typed_s >= GUARD_TIME_S
        if chunk:
            if is_after_pause and not self._is_in_command_mode(now_s):
                self._typed = b""
            self._typed = self._typed[-_MAX_TYPED_BYTES:] + chunk
            self._last_typed_s = now_s
        elif is_after_pause and self._has_typed_enter_sequence(now_s):
            self._typed = b""
            self._command_mode_until_s = now_s + COMMAND_MODE_TIMEOUT_S
            yield b"OK\r"

        while self._is_in_command_mode(now_s) and b"\r" in self._typed:
            line, _, self._typed = self._typed.partition(b"\r")
            self._command_mode_until_s = 0 if line == b"ATCN" else now_s + COMMAND_MODE_TIMEOUT_S
            yield self._answer(line) + b"\r"

    def _is_in_command_mode(self, now_s: float) -> bool:
        return now_s < self._command_mode_until_s

    def _has_typed_enter_sequence(self, now_s: float) -> bool:
        if self._is_in_command_mode(now_s):
            return self._typed.endswith(_ENTER_SEQUENCE)
        return self._typed == _ENTER_SEQUENCE

    def _answer(self, line: bytes) -> bytes:
        if not line.startswith(b"AT"):
            return b"ERROR"
        command_and_argument = line.removeprefix(b"AT")
        command = command_and_argument[:2].decode(errors="replace")
        argument = command_and_argument[2:]
        is_text = command in TEXT_PARAMETERS
        try:
            value = argument if is_text else bytes_from_hex(argument.decode())
        except ValueError:
            return b"ERROR"
        result = self._execute_at(command, value)
        if result.status != AtStatus.OK:
            return b"ERROR"
        if not result.value:
            return b"OK"
        return result.value if is_text else b"%X" % int.from_bytes(result.value)
