"""`radio at`: sending one AT command that a user typed."""

from collections.abc import Iterator
from contextlib import suppress

from hazecast.errors import HazecastError
from hazecast.identifiers import printable
from hazecast.protocol.radio_commands import At, Finding
from hazecast_gateway.commissioning.find_radio import LocalRadio
from hazecast_gateway.xbee.at_errors import AtError
from hazecast_gateway.xbee.at_parameters import RISKY_COMMANDS, RISKY_PARAMETERS, TEXT_PARAMETERS
from hazecast_gateway.xbee.command_mode import CommandModeRadio


def send_at_command(radio: LocalRadio, request: At) -> Iterator[Finding]:
    """Send the command and yield its answer. One that can cut a radio off is refused without `force`."""
    if _can_cut_off(request) and not request.force:
        raise HazecastError(
            f"{request.command} can cut a radio off from its network or its host. Add --force to send it."
        )
    answer = _send(radio, request)
    yield Finding(
        kind="value",
        text=_describe(request, answer),
        data={"command": request.command, "value": answer.hex().upper()},
    )


def _can_cut_off(request: At) -> bool:
    if request.command in RISKY_COMMANDS:
        return True
    return request.command in RISKY_PARAMETERS and request.value != ""


def _send(radio: LocalRadio, request: At) -> bytes:
    value = bytes.fromhex(request.value)
    if isinstance(radio, CommandModeRadio):
        if request.address:
            raise HazecastError(
                "A remote command needs API mode. Run `hazecast radio setup coordinator` first."
            )
        return radio.at(request.command, value)
    answer = radio.at(request.command, value, request.address)
    if request.command == "AP" and value and request.address is None:
        # The radio may speak the other API mode now, or no frames at all.
        with suppress(AtError):
            radio.learn_mode()
    return answer


def _describe(request: At, answer: bytes) -> str:
    if answer and request.command in TEXT_PARAMETERS:
        return f"{request.command} = {printable(answer.decode(errors='replace'))}"
    if answer:
        return f"{request.command} = {answer.hex().upper()}"
    if request.value:
        return f"{request.command}: OK, until power-off; WR saves it"
    return f"{request.command}: OK"
