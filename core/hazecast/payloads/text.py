"""Lines that a microcontroller prints: `name=value` or `name: value` lists, flat JSON, or bare numbers."""

import re
from collections.abc import Iterator
from decimal import Decimal

from hazecast.errors import HazecastError
from hazecast.measurements.quantities import QUANTITIES, Quantity
from hazecast.measurements.units import conversion
from hazecast.payloads.channel_map import Channels, PayloadError, channel_key

_NAMES: dict[str, Quantity] = {channel_key(name): name for name in QUANTITIES} | {
    "temp": "temperature",
    "t": "temperature",
    "hum": "humidity",
    "rh": "humidity",
    "h": "humidity",
    "pres": "pressure",
    "vbat": "battery",
}
# Arduino's print gives "ovf" for a number that it cannot show.
_FAILED = ("nan", "inf", "-inf", "ovf", "null", "none", "")
_NAME_AND_MARK = re.compile(r"(?:^|(?<=[\s,;&|]))((?:pm ?\d[\d.]*|[\w.]+))\s*[=:]", re.IGNORECASE)
_VALUE = re.compile(r"([+-]?(?:\d{1,20}(?:\.\d{0,20})?|\.\d{1,20})(?:[eE][+-]?\d{1,2})?)\s*([^\d\s.,+-]\S*)?")


def read_text(data: bytes, channels: Channels) -> Iterator[tuple[Quantity, float]]:
    """A bare number's channel is its place in the line, from 1."""
    mapped = {channel.quantity for channel in channels.values()}
    for line in re.sub(r'["{}\0]', "", data.decode(errors="replace")).splitlines():
        for name, cell in _fields(line.strip()):
            channel = channels.get(channel_key(name))
            quantity = channel.quantity if channel else _NAMES.get(channel_key(name))
            if quantity is None or cell.casefold() in _FAILED or (not channel and quantity in mapped):
                continue
            if not (found := _VALUE.fullmatch(cell)):
                raise PayloadError(f"{name} is {cell[:20]!r}, which is not one number")
            number, unit = Decimal(found[1]), found[2]
            if unit and not (channel and (channel.scale, channel.offset) != (1, 0)):
                try:
                    number = conversion(quantity, unit).apply(number)
                except HazecastError as error:
                    raise PayloadError(str(error)) from None
            yield quantity, channel.apply(float(number)) if channel else round(float(number), 6)


def _fields(line: str) -> Iterator[tuple[str, str]]:
    _, *parts = _NAME_AND_MARK.split(line)
    if parts:
        yield from zip(parts[::2], (cell.strip(" \t,;&|") for cell in parts[1::2]), strict=True)
    else:
        cells = re.split(r"[,;\t|]|(?<=\d) +(?=[\d+-])", line)
        yield from ((str(place), cell.strip()) for place, cell in enumerate(cells, 1))
