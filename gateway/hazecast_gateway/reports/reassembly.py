"""Putting radio packets together into whole payloads. This module does no I/O.

A transparent-mode radio sends what it has when its serial line pauses or its packet is full. So one sensor
frame can span several packets, and one packet can hold several frames. Each sender's bytes are therefore
joined and cut again, and the unfinished rest is held until more comes or the wait is over.
"""

import re
from datetime import timedelta
from typing import NamedTuple

from hazecast.payloads import waspmote
from hazecast.payloads.autodetect import KNOWN_HEADER, DetectedPayload, detect_payloads
from hazecast.protocol.mqtt_messages import UNKNOWN_ADDRESS
from hazecast_gateway.clock.timestamps import GatewayTime
from hazecast_gateway.xbee.events import Packet

# How long the rest of a payload may take to come.
HOLD_S = 1.0
# A payload that has clearly begun, by a known header or as text, is worth the time of a radio's retries.
HOLD_BEGUN_S = 5.0
MAX_HELD_BYTES = 700

# Text is printable ASCII, and the UTF-8 for signs such as °, ³ and µ. C strings may bring their NUL along.
_TEXT_LINE = re.compile(rb"[\0\n]*(?:[\t\r -~]|\xc2[\xb0-\xb5])*\n\0*")
_UNFINISHED_TEXT = re.compile(rb"[\0\n]*[\t\r -~\xc2\xb0-\xb5]+")
_DIGIT = re.compile(rb"\d")
_MICROSECOND = timedelta(microseconds=1)


class WholePayload(NamedTuple):
    """A packet whose data is exactly one payload, and the time at which that payload began to arrive."""

    packet: Packet
    received: GatewayTime
    # The decoded content, if the payload proved its format by a header and a checksum.
    detected: DetectedPayload | None = None


class _HeldBytes(NamedTuple):
    """The start of a payload whose rest may still come."""

    packet: Packet
    received: GatewayTime
    last_fed_s: float
    expires_s: float


class _Cut(NamedTuple):
    """The place of one payload in a sender's joined bytes."""

    start: int
    end: int
    detected: DetectedPayload | None = None


class Reassembler:
    """Keeps the unfinished payload of each sender. Its times in seconds are uptimes."""

    def __init__(self) -> None:
        self._held: dict[str, _HeldBytes] = {}
        self._senders_with_line_ends: set[str] = set()

    def feed(self, packet: Packet, now: GatewayTime) -> list[WholePayload]:
        """Take a packet, and return the payloads that it completes. Call `expire` first."""
        # Only serial data is cut at random, and bytes of unknown senders must not be joined.
        if packet.cluster is not None or packet.address == UNKNOWN_ADDRESS:
            return [WholePayload(packet, now)]
        held = self._held.pop(packet.address, None)
        if held is not None and self._is_whole_text(held, packet, now):
            return [WholePayload(held.packet, held.received), *self.feed(packet, now)]

        data = packet.data if held is None else held.packet.data + packet.data
        cuts = self._cut(data, packet.address)
        payloads = []
        for start, end, detected in cuts:
            content = data[start:end]
            if content.strip(b"\r\n"):
                whole = Packet(packet.address, packet.network_address, content)
                payloads.append(WholePayload(whole, _arrival_time(start, held, now), detected))

        rest_start = cuts[-1].end if cuts else 0
        if rest := data[rest_start:]:
            self._held[packet.address] = _HeldBytes(
                packet=packet._replace(data=rest),
                received=_arrival_time(rest_start, held, now),
                last_fed_s=now.uptime_s,
                expires_s=now.uptime_s + _hold_time_s(rest),
            )
        return payloads

    def expire(self, uptime_s: float) -> list[WholePayload]:
        """Give up the bytes that have waited long enough for more, and return them as payloads."""
        expired = [held for held in self._held.values() if held.expires_s <= uptime_s]
        for held in expired:
            del self._held[held.packet.address]
        return [WholePayload(held.packet, held.received) for held in expired]

    def _cut(self, data: bytes, sender: str) -> list[_Cut]:
        """Cut `data` into payloads from its start, for as far as their ends are known."""
        cuts = []
        position = 0
        for detected in detect_payloads(data):
            if detected.start > position:
                cuts.append(_Cut(position, detected.start))
            cuts.append(_Cut(detected.start, detected.end, detected))
            position = detected.end
        while (end := _end_of_undetected(data, position)) is not None:
            cuts.append(_Cut(position, end))
            if _TEXT_LINE.fullmatch(data, position, end):
                self._senders_with_line_ends.add(sender)
            position = end
        return cuts

    def _is_whole_text(self, held: _HeldBytes, following: Packet, now: GatewayTime) -> bool:
        """Say whether held text is a payload by itself, and not the start of the following packet's line.

        Some nodes send one value in each packet, and no line ends. If joined, 12 and 13 would be 1213.
        """
        return (
            now.uptime_s - held.last_fed_s > HOLD_S
            and following.address not in self._senders_with_line_ends
            and b"\n" not in following.data
            and _is_unfinished_text(held.packet.data)
            and _is_unfinished_text(following.data)
            and not held.packet.data.startswith(waspmote.START)
        )


def _arrival_time(position: int, held: _HeldBytes | None, now: GatewayTime) -> GatewayTime:
    """Return when the byte at `position` of the held bytes and the new packet arrived.

    Each byte counts as a microsecond later than the one before it, so equal payloads stay distinct.
    """
    packet_time = now
    offset = position
    if held is not None:
        if position < len(held.packet.data):
            packet_time = held.received
        else:
            offset -= len(held.packet.data)
    return GatewayTime(
        at=packet_time.at + offset * _MICROSECOND,
        uptime_s=packet_time.uptime_s + offset / 1e6,
        confirmed=packet_time.confirmed,
    )


def _hold_time_s(rest: bytes) -> float:
    is_inside_waspmote_field = rest.startswith(waspmote.START) and not rest.endswith(b"#")
    if KNOWN_HEADER.search(rest) or is_inside_waspmote_field or _is_unfinished_text(rest):
        return HOLD_BEGUN_S
    return HOLD_S


def _is_unfinished_text(data: bytes) -> bool:
    return _UNFINISHED_TEXT.fullmatch(data) is not None


def _end_of_undetected(data: bytes, start: int) -> int | None:
    """Return where a payload without a checksum ends, or None if that cannot be known without waiting."""
    next_waspmote_frame = data.find(waspmote.START, start + 1)
    if next_waspmote_frame != -1:
        return next_waspmote_frame
    line = _TEXT_LINE.match(data, start)
    # A line without a digit may be the start of a binary payload that happens to hold a line feed.
    if line and _DIGIT.search(line.group()):
        return line.end()
    if len(data) - start > MAX_HELD_BYTES:
        return len(data)
    return None
