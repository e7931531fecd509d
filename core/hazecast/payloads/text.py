"""Lines that a microcontroller prints: `name=value` or `name: value` lists, flat JSON, or bare numbers."""

import re
from collections.abc import Iterator
from decimal import Decimal

from hazecast.errors import HazecastError
from hazecast.measurements.quantities import QUANTITIES, Quantity
from hazecast.measurements.units import conversion
from hazecast.payloads.channel_map import (
    DECIMALS,
    Channel,
    ChannelMap,
    Measurement,
    channel_key,
    mapped_quantities,
)
from hazecast.payloads.errors import PayloadError

_ABBREVIATIONS: dict[str, Quantity] = {
    "temp": "temperature",
    "t": "temperature",
    "hum": "humidity",
    "rh": "humidity",
    "h": "humidity",
    "pres": "pressure",
    "vbat": "battery",
}
_QUANTITY_BY_KEY = {channel_key(quantity): quantity for quantity in QUANTITIES} | _ABBREVIATIONS

# What a node prints when a sensor has failed. Arduino prints "ovf" for a number that it cannot show.
_MISSING_VALUES = ("nan", "inf", "-inf", "ovf", "null", "none", "")

# Without its quotes and braces, flat JSON is a `name: value` list. C strings may bring their NUL along.
_IGNORED_CHARACTERS = re.compile(r'["{}\0]')
_FIELD_NAME = re.compile(
    r"""
    (?: ^ | (?<=[\s,;&|]) )           # A name begins a line or follows a separator.
    ( pm\ ?\d[\d.]* | [\w.]+ )        # Only a particle size, as in "PM 2.5", may have a space in it.
    \s* [=:]
    """,
    re.IGNORECASE | re.VERBOSE,
)
_FIELD_SEPARATORS = " \t,;&|"
# A space separates bare values only between two numbers, since a unit may follow a number.
_BARE_VALUE_SEPARATOR = re.compile(r"[,;\t|]|(?<=\d) +(?=[\d+-])")
_NUMBER_AND_UNIT = re.compile(
    r"""
    (?P<number> [+-]? (?: \d{1,20} (?:\.\d{0,20})? | \.\d{1,20} ) (?:[eE][+-]?\d{1,2})? )
    \s*
    (?P<unit> [^\d\s.,+-] \S* )?
    """,
    re.VERBOSE,
)


def read_text(data: bytes, channels: ChannelMap) -> Iterator[Measurement]:
    """Yield the measurements in lines of text. A bare number's channel is its place in the line, from 1."""
    mapped = mapped_quantities(channels)
    text = _IGNORED_CHARACTERS.sub("", data.decode(errors="replace"))
    for line in text.splitlines():
        for name, cell in _split_fields(line.strip()):
            if cell.casefold() in _MISSING_VALUES:
                continue
            key = channel_key(name)
            if channel := channels.get(key):
                yield channel.quantity, _channel_value(name, cell, channel)
                continue
            quantity = _QUANTITY_BY_KEY.get(key)
            if quantity is not None and quantity not in mapped:
                number, unit = _parse_cell(name, cell)
                yield quantity, round(_convert(number, unit, quantity), DECIMALS)


def _split_fields(line: str) -> Iterator[tuple[str, str]]:
    """Yield the name and the text of each value in a line."""
    _before_first_name, *names_and_cells = _FIELD_NAME.split(line)
    if names_and_cells:
        names = names_and_cells[0::2]
        cells = names_and_cells[1::2]
        for name, cell in zip(names, cells, strict=True):
            yield name, cell.strip(_FIELD_SEPARATORS)
    else:
        for place, cell in enumerate(_BARE_VALUE_SEPARATOR.split(line), start=1):
            yield str(place), cell.strip()


def _channel_value(name: str, cell: str, channel: Channel) -> float:
    number, unit = _parse_cell(name, cell)
    if channel.is_scaled:
        # The user's scale is the whole conversion, so a printed unit must not convert the number again.
        return channel.apply(float(number))
    return channel.apply(_convert(number, unit, channel.quantity))


def _parse_cell(name: str, cell: str) -> tuple[Decimal, str | None]:
    """Return the number in a cell, and its unit if one follows it."""
    parts = _NUMBER_AND_UNIT.fullmatch(cell)
    if parts is None:
        raise PayloadError(f"{name} is {cell[:20]!r}, which is not one number")
    return Decimal(parts["number"]), parts["unit"]


def _convert(number: Decimal, unit: str | None, quantity: Quantity) -> float:
    """Convert a number from the printed unit, if there is one, to the quantity's own."""
    if unit is None:
        return float(number)
    try:
        return float(conversion(quantity, unit).apply(number))
    except HazecastError as error:
        raise PayloadError(str(error)) from None
