"""The Cayenne Low Power Payload (LPP) of myDevices.

A payload is a series of items, each a channel number, a type byte and a big-endian value. LPP has no type
for particles or gases, so the user names their channels.
"""

from collections.abc import Iterator
from typing import NamedTuple

from hazecast.measurements.quantities import Quantity
from hazecast.payloads.channel_map import ChannelMap, Measurement, mapped_quantities
from hazecast.payloads.errors import PayloadError

# The channel number and the type byte.
_ITEM_HEADER_BYTES = 2


class _LppType(NamedTuple):
    size_bytes: int
    counts_per_unit: int = 1
    signed: bool = False
    # What a value of this type measures, unless the user says otherwise.
    quantity: Quantity | None = None
    # A vector holds three numbers. No quantity is one, so it is stepped over.
    is_vector: bool = False


_TYPES = {
    0x00: _LppType(size_bytes=1),  # digital input
    0x01: _LppType(size_bytes=1),  # digital output
    0x02: _LppType(size_bytes=2, counts_per_unit=100, signed=True),  # analog input
    0x03: _LppType(size_bytes=2, counts_per_unit=100, signed=True),  # analog output
    0x65: _LppType(size_bytes=2),  # illuminance
    0x66: _LppType(size_bytes=1),  # presence
    0x67: _LppType(size_bytes=2, counts_per_unit=10, signed=True, quantity="temperature"),
    0x68: _LppType(size_bytes=1, counts_per_unit=2, quantity="humidity"),
    0x71: _LppType(size_bytes=6, is_vector=True),  # accelerometer
    0x73: _LppType(size_bytes=2, counts_per_unit=10, quantity="pressure"),
    0x86: _LppType(size_bytes=6, is_vector=True),  # gyrometer
    0x88: _LppType(size_bytes=9, is_vector=True),  # position
    # The rest are common extensions of myDevices' list.
    0x64: _LppType(size_bytes=4),  # generic sensor
    0x74: _LppType(size_bytes=2, counts_per_unit=100, quantity="battery"),  # voltage
    0x7D: _LppType(size_bytes=2),  # concentration
    0x84: _LppType(size_bytes=2, quantity="wind_direction"),  # direction
}


def read_lpp(data: bytes, channels: ChannelMap) -> Iterator[Measurement]:
    """Yield the measurements in an LPP payload.

    LPP has no checksum, so a payload counts only if all of it parses. Otherwise PayloadError is raised.
    """
    mapped = mapped_quantities(channels)
    first_channel_of: dict[Quantity, int] = {}
    for channel_number, quantity, value in _read_items(data):
        if channel := channels.get(str(channel_number)):
            yield channel.quantity, channel.apply(value)
        elif quantity and quantity not in mapped:
            first_channel = first_channel_of.setdefault(quantity, channel_number)
            if first_channel != channel_number:
                raise PayloadError(
                    f"channels {first_channel} and {channel_number} both hold {quantity}; "
                    f"choose one, as with --channel {channel_number}={quantity}"
                )
            yield quantity, value


def _read_items(data: bytes) -> Iterator[tuple[int, Quantity | None, float]]:
    """Yield each item's channel number, the quantity that its type implies, and its value."""
    position = 0
    while position < len(data):
        value_start = position + _ITEM_HEADER_BYTES
        if value_start > len(data):
            raise PayloadError("the LPP payload is cut short")
        channel_number, type_byte = data[position:value_start]
        lpp_type = _TYPES.get(type_byte)
        if lpp_type is None:
            raise PayloadError(f"the LPP type {type_byte:02X} on channel {channel_number} is unknown")
        position = value_start + lpp_type.size_bytes
        if position > len(data):
            raise PayloadError("the LPP payload is cut short")
        if not lpp_type.is_vector:
            count = int.from_bytes(data[value_start:position], signed=lpp_type.signed)
            yield channel_number, lpp_type.quantity, count / lpp_type.counts_per_unit
