"""From radio packets to whole payloads. No I/O.

A transparent-mode radio sends what it has when its line pauses or its packet is full. So one sensor frame
can span packets, and one packet can hold several.
"""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from hazecast.payloads import waspmote
from hazecast.payloads.autodetect import KNOWN_HEADER, DetectedPayload, detect_payloads
from hazecast.protocol.mqtt_messages import UNKNOWN_ADDRESS
from hazecast_gateway.clock.timestamps import Stamp
from hazecast_gateway.xbee.frame_parser import Packet

# How long the rest of a payload may take to come. One that has clearly begun, by a known header or as
# text, is worth the time of a radio's retries.
HOLD_S, HOLD_BEGUN_S = 1.0, 5.0
MAX_HELD_BYTES = 700

_TEXT_LINE = re.compile(rb"[\0\n]*(?:[\t\r -~]|\xc2[\xb0-\xb5])*\n\0*")
_TEXT = re.compile(rb"[\0\n]*[\t\r -~\xc2\xb0-\xb5]+")
_TICK = timedelta(microseconds=1)


class Piece(NamedTuple):
    """A packet whose data is one payload. `found` is None unless it proved itself by header and checksum."""

    packet: Packet
    stamp: Stamp
    found: DetectedPayload | None = None


@dataclass
class _Held:
    packet: Packet
    stamp: Stamp
    fed_s: float
    until_s: float


class Streams:
    def __init__(self) -> None:
        self._held: dict[str, _Held] = {}
        self._end_their_lines: set[str] = set()

    def feed(self, packet: Packet, stamp: Stamp) -> list[Piece]:
        """Call `expire` first. Pieces of one packet are a microsecond apart, so equal ones stay distinct."""
        if packet.cluster is not None or packet.address == UNKNOWN_ADDRESS:
            return [Piece(packet, stamp)]
        held = self._held.pop(packet.address, None)
        if held and self._is_whole_text(held, packet, stamp):
            return [Piece(held.packet, held.stamp), *self.feed(packet, stamp)]
        earlier = held.packet.data if held else b""
        data, position = earlier + packet.data, 0
        spans: list[tuple[int, int, DetectedPayload | None]] = []
        for found in detect_payloads(data):
            spans += [(position, found.start, None), (found.start, found.end, found)]
            position = found.end
        while (end := _unframed_end(data, position)) is not None:
            spans.append((position, end, None))
            if _TEXT_LINE.fullmatch(data, position, end):
                self._end_their_lines.add(packet.address)
            position = end

        def stamp_at(start: int) -> Stamp:
            first, offset = (
                (held.stamp, start) if held and start < len(earlier) else (stamp, start - len(earlier))
            )
            return first._replace(at=first.at + offset * _TICK, uptime_s=first.uptime_s + offset / 1e6)

        if rest := data[position:]:
            is_begun = KNOWN_HEADER.search(rest) or (
                rest.startswith(waspmote.START) and not rest.endswith(b"#")
            )
            until_s = stamp.uptime_s + (HOLD_BEGUN_S if is_begun or _TEXT.fullmatch(rest) else HOLD_S)
            self._held[packet.address] = _Held(
                packet._replace(data=rest), stamp_at(position), stamp.uptime_s, until_s
            )
        return [
            Piece(packet._replace(data=data[start:end]), stamp_at(start), found)
            for start, end, found in spans
            if data[start:end].strip(b"\r\n")
        ]

    def expire(self, uptime_s: float) -> list[Piece]:
        """What has waited long enough for more."""
        over = [address for address, held in self._held.items() if held.until_s <= uptime_s]
        return [Piece(held.packet, held.stamp) for held in map(self._held.pop, over)]

    def _is_whole_text(self, held: _Held, following: Packet, stamp: Stamp) -> bool:
        """Some nodes send a value in each packet and no line ends. Joined, 12 and 13 would be 1213."""
        return (
            stamp.uptime_s - held.fed_s > HOLD_S
            and following.address not in self._end_their_lines
            and b"\n" not in following.data
            and all(map(_TEXT.fullmatch, (held.packet.data, following.data)))
            and not held.packet.data.startswith(waspmote.START)
        )


def _unframed_end(data: bytes, start: int) -> int | None:
    """Where the payload at `start` ends, if that is known without waiting."""
    if (following := data.find(waspmote.START, start + 1)) > 0:
        return following
    line = _TEXT_LINE.match(data, start)
    if line and re.search(rb"\d", line[0]):  # without a digit it may be the start of a binary payload
        return line.end()
    return len(data) if len(data) - start > MAX_HELD_BYTES else None
