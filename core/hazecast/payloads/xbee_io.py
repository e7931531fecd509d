"""A radio's own sample of its pins: the content of frame 0x92 (Digi user guide 90001539)."""

import struct
from collections.abc import Iterator

from hazecast.measurements.quantities import Quantity
from hazecast.payloads.channel_map import Channels, PayloadError

# With AO=1 the sample comes in an explicit frame under this cluster, so reports name it by that.
PIN_CLUSTER = 0x0092
_SUPPLY_BIT = 7
# The number of samples, which is always 1, then the digital and the analog mask.
_HEADER = struct.Struct(">BHB")


def pin_levels(data: bytes) -> dict[str, int]:
    """DIO pins are 0 or 1, AD pins count from 0 to 1023, and the supply is in mV."""
    _, digital_mask, analog_mask = _HEADER.unpack_from(data.ljust(_HEADER.size, b"\0"))
    analog = ["supply" if bit == _SUPPLY_BIT else f"AD{bit}" for bit in range(8) if analog_mask >> bit & 1]
    layout = struct.Struct(f">{len(analog) + bool(digital_mask)}H")
    if len(data) != _HEADER.size + layout.size:
        raise PayloadError("the pin sample's length does not fit its masks")
    words = list(layout.unpack_from(data, _HEADER.size))
    levels = words.pop(0) if digital_mask else 0
    digital = {f"DIO{bit}": levels >> bit & 1 for bit in range(16) if digital_mask >> bit & 1}
    return digital | dict(zip(analog, words, strict=True))


def read_pins(data: bytes, channels: Channels) -> Iterator[tuple[Quantity, float]]:
    levels = pin_levels(data)
    mapped = [(channels[name.lower()], level) for name, level in levels.items() if name.lower() in channels]
    if not mapped:
        raise PayloadError(f"none of the pins {', '.join(levels)} has a scale; add --channel AD0=co*0.05")
    yield from ((channel.quantity, channel.apply(level)) for channel, level in mapped)
    if "supply" in levels and all(channel.quantity != "battery" for channel, _ in mapped):
        yield "battery", levels["supply"] / 1000
