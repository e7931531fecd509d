"""The ways in which an AT command can fail."""

from enum import IntEnum

from hazecast.errors import HazecastError


class AtStatus(IntEnum):
    """The status byte in the response to an AT command."""

    OK = 0
    ERROR = 1
    UNKNOWN_COMMAND = 2
    BAD_VALUE = 3
    # The local radio could not deliver a remote command.
    NOT_REACHED = 4


_REFUSAL_REASONS: dict[int, str] = {
    AtStatus.ERROR: "it reports an error",
    AtStatus.UNKNOWN_COMMAND: "it has no such command",
    AtStatus.BAD_VALUE: "the value is not allowed",
}


class AtError(HazecastError):
    """An AT command failed."""


class RadioSilentError(AtError):
    """The local radio did not answer, or its port was closed."""


class NodeUnreachableError(AtError):
    """A node did not answer a remote AT command."""

    def __init__(self, address: str) -> None:
        super().__init__(
            f"Node {address} did not answer. It may be asleep, without power, out of range or not joined; "
            "`hazecast radio scan` lists those that answer."
        )


class AtRefusedError(AtError):
    """A radio answered an AT command, and did not carry it out."""

    def __init__(self, command: str, status: int) -> None:
        reason = _REFUSAL_REASONS.get(status, f"status {status:02X}")
        super().__init__(f"The radio refused {command}: {reason}. Check it in the radio's user guide.")
