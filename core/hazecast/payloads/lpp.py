"""Cayenne LPP: channel, type and value, repeated. It has no type for particles, so channels are mapped."""

from collections.abc import Iterator
from typing import NamedTuple

from hazecast.measurements.quantities import Quantity
from hazecast.payloads.channel_map import Channels, PayloadError


class _Type(NamedTuple):
    size_bytes: int
    counts_per_unit: int = 1
    signed: bool = False
    quantity: Quantity | None = None


# myDevices' types, then the common extensions: generic, voltage, concentration and direction.
_TYPES = {
    0x00: _Type(1),
    0x01: _Type(1),
    0x02: _Type(2, 100, signed=True),
    0x03: _Type(2, 100, signed=True),
    0x65: _Type(2),
    0x66: _Type(1),
    0x67: _Type(2, 10, signed=True, quantity="temperature"),
    0x68: _Type(1, 2, quantity="humidity"),
    0x73: _Type(2, 10, quantity="pressure"),
    0x64: _Type(4),
    0x74: _Type(2, 100, quantity="battery"),
    0x7D: _Type(2),
    0x84: _Type(2, quantity="wind_direction"),
}
# Accelerometer, gyrometer and position hold three numbers each, and are stepped over.
_VECTOR_BYTES = {0x71: 6, 0x86: 6, 0x88: 9}


def read_lpp(data: bytes, channels: Channels) -> Iterator[tuple[Quantity, float]]:
    """With no checksum to go by, a payload counts only if all of it parses."""
    mapped = {channel.quantity for channel in channels.values()}
    channel_of: dict[Quantity, int] = {}
    position = 0
    while position < len(data):
        number, code = data[position : position + 2].ljust(2, b"\0")
        kind = _TYPES.get(code)
        size = kind.size_bytes if kind else _VECTOR_BYTES.get(code)
        if size is None:
            raise PayloadError(f"the LPP type {code:02X} on channel {number} is unknown")
        position += 2 + size
        if position > len(data):
            raise PayloadError("the LPP payload is cut short")
        if kind is None:
            continue
        value = int.from_bytes(data[position - size : position], signed=kind.signed) / kind.counts_per_unit
        if channel := channels.get(str(number)):
            yield channel.quantity, channel.apply(value)
        elif kind.quantity and kind.quantity not in mapped:
            if channel_of.setdefault(kind.quantity, number) != number:
                raise PayloadError(
                    f"channels {channel_of[kind.quantity]} and {number} both hold {kind.quantity}; "
                    f"choose one, as with --channel {number}={kind.quantity}"
                )
            yield kind.quantity, value
