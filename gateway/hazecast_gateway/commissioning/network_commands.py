"""Carrying out a request, the same way on a laptop and in a running gateway."""

import math
from collections.abc import Iterator
from contextlib import suppress

from pydantic import JsonValue

from hazecast.errors import HazecastError
from hazecast.identifiers import printable
from hazecast.measurements.quantities import UNITS
from hazecast.payloads.decode import decode_payload
from hazecast.payloads.errors import PayloadError
from hazecast.payloads.xbee_io import PIN_CLUSTER, pin_levels
from hazecast.protocol.radio_commands import At, Finding, Join, Ping, Probe, RadioRequest, Scan, Setup, Watch
from hazecast_gateway.clock.timestamps import Timekeeper
from hazecast_gateway.commissioning import configure_radio
from hazecast_gateway.reports.decode import interpret
from hazecast_gateway.reports.reassembly import Piece, Streams
from hazecast_gateway.xbee.api_mode import AtError, Radio
from hazecast_gateway.xbee.command_mode import CommandMode
from hazecast_gateway.xbee.frame_parser import Announcement, AtReply, ModemStatus, Packet, Route
from hazecast_gateway.xbee.topology import Mesh

# CB 2 opens joining on the whole network for NJ seconds, or this long when NJ is 0. The radios close it.
JOIN_WINDOW_S = 60
_ALWAYS_OPEN = 0xFF
# Answers to ND come within NT, and need a little longer to arrive.
_DISCOVERY_MARGIN_S = 1.5


def perform(
    request: RadioRequest, radio: Radio | CommandMode, mesh: Mesh, time: Timekeeper
) -> Iterator[Finding]:
    match request:
        case Probe():
            return configure_radio.probe(radio)
        case Setup():
            return configure_radio.setup(radio, request)
        case At():
            return configure_radio.send_at(radio, request)
    if isinstance(radio, CommandMode):
        raise HazecastError(
            f"The radio on {radio.port.path} is not in API mode. "
            "Run `hazecast radio setup coordinator` first."
        )
    match request:
        case Join():
            return _join(radio, request.minutes, mesh, time)
        case Scan():
            return _scan(radio, mesh, time)
        case Watch():
            return _watch(radio, request, time)
        case Ping():
            return _ping(radio, request.address)


def _join(radio: Radio, minutes: int, mesh: Mesh, time: Timekeeper) -> Iterator[Finding]:
    request = mesh.join_request = object()
    announced, sending = set(), set(mesh.members)
    with radio.listening() as listener:
        open_s = int.from_bytes(radio.at("NJ")) or JOIN_WINDOW_S
        wanted_s = minutes * JOIN_WINDOW_S
        presses = math.ceil(wanted_s / open_s)
        for press in range(presses):
            radio.at("CB", b"\x02")
            if not press:
                yield Finding(
                    kind="note", text=f"Joining is open for {minutes} min. Power the new nodes now."
                )
            for event in listener.during(min(open_s, wanted_s - press * open_s)):
                if mesh.join_request is not request:
                    yield Finding(kind="note", text="Another join command has taken this one's place.")
                    return
                mesh.note(event, time.now().at)
                if isinstance(event, Announcement) and event.address not in announced:
                    announced.add(event.address)
                    yield _member(mesh, event.address, "Joined: ")
                elif isinstance(event, Packet) and event.address not in sending | announced:
                    sending.add(event.address)
                    yield Finding(kind="note", text=f"Heard data from {event.address}.")
    if open_s == _ALWAYS_OPEN:
        yield Finding(
            kind="warning", text="Joining stays open, as NJ is FF. `hazecast radio setup` closes it."
        )
    elif not minutes:
        yield Finding(kind="note", text=f"Stopped. The radios close joining within {open_s:g} s.")
    elif left_s := presses * open_s - wanted_s:
        text = f"Joining stays open for {left_s:g} s more, as NJ is not 0. `hazecast radio setup` mends that."
        yield Finding(kind="warning", text=text)
    if minutes:
        yield Finding(kind="note", text=f"The window is over. Nodes that joined: {len(announced)}.")


def _scan(radio: Radio, mesh: Mesh, time: Timekeeper) -> Iterator[Finding]:
    answered: set[str | None] = set()
    with radio.listening() as listener:
        wait_s = int.from_bytes(radio.at("NT")) / 10 + _DISCOVERY_MARGIN_S
        frame_id = radio.send_at("ND")
        for event in listener.during(wait_s):
            address = mesh.note(event, time.now().at)
            if isinstance(event, AtReply) and event.frame_id == frame_id:
                answered.add(address)
    for address in sorted(mesh.members):
        yield _member(
            mesh, address, "" if address in answered else "No answer from: ", answered=address in answered
        )
    yield Finding(
        kind="note", text=f"Nodes that answered: {len(answered - {None})}. One that sleeps may not."
    )


def _member(mesh: Mesh, address: str, prefix: str, *, answered: bool = True) -> Finding:
    member, route = mesh.members[address], mesh.route(address)
    way = "route unknown" if route is None else f"via {' > '.join(route)}" if route else "direct"
    words = [address, member.name and f'"{member.name}"', member.role]
    parent = (
        f", parent {mesh.parent(address)}" if member.role == "end-device" and mesh.parent(address) else ""
    )
    return Finding(
        kind="node",
        text=f"{prefix}{' '.join(filter(None, words))}{parent}, {way}",
        data={"address": address, "name": member.name, "role": member.role, "answered": answered}
        | {"parent": mesh.parent(address), "route": None if route is None else list(route)},
    )


def _watch(radio: Radio, request: Watch, time: Timekeeper) -> Iterator[Finding]:
    streams = Streams()
    with radio.listening() as listener:
        yield Finding(kind="note", text=f"Listening for {request.seconds} s.")
        for event in listener.during(request.seconds):
            now = time.now()
            pieces = streams.expire(now.uptime_s)
            if isinstance(event, ModemStatus):
                yield Finding(kind="note", text=f"The radio says: {event.meaning}.")
            elif isinstance(event, Packet | Announcement | Route) and request.address in (
                None,
                event.address,
            ):
                if isinstance(event, Packet):
                    pieces += streams.feed(event, now)
                elif isinstance(event, Announcement):
                    yield Finding(kind="note", text=f"{event.address} announces itself as {event.role}.")
            for piece in pieces:
                yield from _shown(piece, request)


def _shown(piece: Piece, request: Watch) -> Iterator[Finding]:
    report, packet = interpret(piece).report, piece.packet
    data: dict[str, JsonValue] = {"address": report.node, "observed_at": report.observed_at.isoformat()}
    try:
        samples = (
            [report.values] if piece.found else decode_payload(packet.data, packet.cluster, request.payload)
        )
    except PayloadError as error:
        content = repr(packet.data)[1:]
        with suppress(PayloadError):
            content = str(pin_levels(packet.data)) if packet.cluster == PIN_CLUSTER else content
        text = printable(f"{report.node} undecoded {content}: {error}", 4000)
        yield Finding(kind="packet", text=text, data=data | {"payload": report.payload, "error": str(error)})
        return
    name = piece.found.format if piece.found else request.payload and request.payload.format
    labels = [name, report.sequence is not None and f"#{report.sequence}", report.simulated and "simulated"]
    for values in samples:
        listed = ", ".join(f"{quantity} {value:g} {UNITS[quantity]}" for quantity, value in values.items())
        yield Finding(
            kind="packet",
            text=f"{report.node} {' '.join(str(label) for label in labels if label)}: {listed}",
            data=data
            | {
                "format": name,
                "simulated": report.simulated,
                "values": {str(k): v for k, v in values.items()},
            },
        )


def _ping(radio: Radio, address: str) -> Iterator[Finding]:
    data: dict[str, JsonValue] = {"signal_dbm": -int.from_bytes(radio.at("DB", address=address))}
    with suppress(AtError):
        data["supply_v"] = int.from_bytes(radio.at("%V", address=address)) / 1000
    yield Finding(
        kind="node", text=f"{address} answers, and hears us at {data['signal_dbm']} dBm.", data=data
    )
