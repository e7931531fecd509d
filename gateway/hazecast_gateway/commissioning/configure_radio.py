"""Reading and setting a radio's own parameters. These also work on a radio in transparent mode."""

from collections.abc import Iterator
from contextlib import suppress

from hazecast.errors import HazecastError
from hazecast.identifiers import printable
from hazecast.protocol.radio_commands import At, Finding, Setup
from hazecast_gateway.xbee import at_parameters
from hazecast_gateway.xbee.api_mode import UNKNOWN_COMMAND, AtError, Radio
from hazecast_gateway.xbee.at_parameters import Change, Parameters
from hazecast_gateway.xbee.command_mode import CommandMode


def probe(radio: Radio | CommandMode) -> Iterator[Finding]:
    now, port = _read(radio), radio.port
    address, role = f"{now.get('SH', 0):08X}{now.get('SL', 0):08X}", at_parameters.role_of(now)
    mode = at_parameters.MODES.get(now.get("AP", 0), "an unknown mode")
    state = at_parameters.join_state(now.get("AI", 0xFF))
    yield Finding(
        kind="radio",
        text=printable(f"{port.path}: {role} {address} at {port.baud} baud in {mode}; {state}."),
        data={
            "port": port.path,
            "baud": port.baud,
            "api_mode": now.get("AP", 0),
            "address": address,
            "role": role,
        }
        | {"joined": now.get("AI") == 0, "encrypted": bool(now.get("EE"))}
        | {"parameters": {name: f"{value:X}" for name, value in now.items()}},
    )
    setup = "`hazecast radio setup` mends that."
    if role != "coordinator" or isinstance(radio, CommandMode):
        needs = "A gateway needs a coordinator in API mode"
        yield Finding(kind="note", text=f"{needs}: `hazecast radio setup coordinator` makes this radio one.")
    elif now.get("AP") == 1:
        yield Finding(kind="warning", text=f"In API mode 1, noise more often passes for a frame. {setup}")
    if not now.get("EE"):
        yield Finding(kind="warning", text=f"Encryption is off. {setup}")
    if now.get("NJ"):
        yield Finding(kind="warning", text=f"Joining opens by itself, as NJ is not 0. {setup}")


def setup(radio: Radio | CommandMode, wanted: Setup) -> Iterator[Finding]:
    now = _read(radio)
    changes = at_parameters.planned_changes(now, wanted)
    for change in changes:
        yield Finding(kind="change", text=repr(change), data={"command": change.command})
    renamed = wanted.name is not None and radio.at("NI") != wanted.name.encode()
    if renamed:
        yield Finding(kind="change", text=f"NI: {wanted.name} (its name)", data={"command": "NI"})
    if not (changes or renamed):
        yield Finding(kind="note", text=f"This radio is already set up as a {wanted.role}.")
        return
    if cost := at_parameters.stranding(now, changes):
        yield Finding(kind="warning", text=cost)
    if not wanted.apply:
        return
    if cost and not wanted.force:
        raise HazecastError("Nothing was changed, as it would strand nodes. Add --force to go on.")
    if wanted.key is None:
        raise HazecastError("Nothing was changed, as the request has no key. Add the network's link key.")
    _write(radio, changes, wanted.name if renamed else None)
    then = "Nodes can join during" if wanted.role == "coordinator" else "It joins at the next"
    yield Finding(kind="note", text=f"Saved. The radio is a {wanted.role}. {then} `hazecast radio join`.")


def send_at(radio: Radio | CommandMode, request: At) -> Iterator[Finding]:
    command, value = request.command, bytes.fromhex(request.value)
    if not request.force and (
        command in at_parameters.RESETS or (value and command in at_parameters.CUTS_OFF)
    ):
        raise HazecastError(
            f"{command} can cut a radio off from its network or its host. Add --force to send it."
        )
    if isinstance(radio, Radio):
        answer = radio.at(command, value, request.address)
        if command == "AP" and value and not request.address:
            with suppress(AtError):
                radio.learn_mode()
    elif request.address:
        raise HazecastError("A remote command needs API mode. Run `hazecast radio setup coordinator` first.")
    else:
        answer = radio.at(command, value)
    shown = printable(answer.decode(errors="replace")) if command == "NI" else answer.hex().upper()
    text = (
        f"{command} = {shown}"
        if answer
        else f"{command}: OK" + (", until power-off; WR saves it" if value else "")
    )
    yield Finding(kind="value", text=text, data={"command": command, "value": answer.hex().upper()})


def _read(radio: Radio | CommandMode) -> Parameters:
    now = {}
    for name in at_parameters.READ:
        try:
            now[name] = int.from_bytes(radio.at(name))
        except AtError as error:
            if error.status is None:
                raise
    if not {"ID", "EE", "NJ"} <= now.keys():
        raise AtError(
            "This radio does not run Zigbee firmware. Load that with Digi's tools.", UNKNOWN_COMMAND
        )
    return now


def _write(radio: Radio | CommandMode, changes: list[Change], name: str | None) -> None:
    """Nothing takes effect until all is saved, so that the radio neither leaves nor sleeps half way."""
    made: list[Change] = []
    try:
        if name:
            radio.at("NI", name.encode(), queued=True)
        for change in sorted(
            changes, key=lambda change: change.command == "KY"
        ):  # it alone cannot be put back
            radio.at(change.command, change.value, queued=True)
            made.append(change)
    except AtError as error:
        with suppress(AtError):
            for change in reversed(made):
                radio.at(change.command, change._replace(after=change.before or 0).value, queued=True)
        raise HazecastError(f"{error} Nothing was saved.") from None
    radio.at("WR", queued=True)
    if isinstance(radio, CommandMode):
        radio.leave()
        return
    # It may answer in its new mode, or be asleep by then.
    with suppress(AtError):
        radio.at("AC")
    with suppress(AtError):
        radio.learn_mode()
