"""A radio's own sample of its pins.

This is the content of the I/O Sample Indicator, frame 0x92, in Digi's XBee 3 Zigbee user guide (90001539).
"""

import struct
from collections.abc import Iterator

from hazecast.payloads.channel_map import ChannelMap, Measurement
from hazecast.payloads.errors import PayloadError

# With AO=1 the sample comes in an explicit frame under this cluster, so reports name it by that.
PIN_CLUSTER = 0x0092

_HEADER = struct.Struct(
    ">x"  # the number of samples, which is always 1
    "H"  # mask of the digital pins
    "B"  # mask of the analog pins
)
# The names of the pins, in the order of their bits in each mask.
_SUPPLY = "supply"
_DIGITAL_PINS = tuple(f"DIO{number}" for number in range(16))
_ANALOG_PINS = (*(f"AD{number}" for number in range(7)), _SUPPLY)
# After the header, one word holds all digital pins if there are any. Then each analog pin has a word.
_WORD_BYTES = 2
_WRONG_LENGTH = "the pin sample's length does not fit its masks"


def pin_levels(data: bytes) -> dict[str, int]:
    """Return each sampled pin's level: 0 or 1 for DIO pins, 0 to 1023 for AD pins, and mV for the supply."""
    if len(data) < _HEADER.size:
        raise PayloadError(_WRONG_LENGTH)
    digital_mask, analog_mask = _HEADER.unpack_from(data)
    analog_start = _HEADER.size + _WORD_BYTES if digital_mask else _HEADER.size
    analog_pins = [pin for bit, pin in enumerate(_ANALOG_PINS) if analog_mask & (1 << bit)]
    if len(data) != analog_start + len(analog_pins) * _WORD_BYTES:
        raise PayloadError(_WRONG_LENGTH)

    levels: dict[str, int] = {}
    if digital_mask:
        digital_word = int.from_bytes(data[_HEADER.size : analog_start])
        for bit, pin in enumerate(_DIGITAL_PINS):
            if digital_mask & (1 << bit):
                levels[pin] = (digital_word >> bit) & 1
    analog_words = struct.unpack_from(f">{len(analog_pins)}H", data, analog_start)
    levels.update(zip(analog_pins, analog_words, strict=True))
    return levels


def read_pins(data: bytes, channels: ChannelMap) -> Iterator[Measurement]:
    """Yield a measurement for each pin that has a channel, and the supply voltage as `battery`."""
    levels = pin_levels(data)
    quantities = set()
    for pin, level in levels.items():
        if channel := channels.get(pin.lower()):
            quantities.add(channel.quantity)
            yield channel.quantity, channel.apply(level)
    if not quantities:
        raise PayloadError(f"none of the pins {', '.join(levels)} has a scale; add --channel AD0=co*0.05")
    if _SUPPLY in levels and "battery" not in quantities:
        yield "battery", levels[_SUPPLY] / 1000
