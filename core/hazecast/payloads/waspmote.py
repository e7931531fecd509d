"""Libelium Waspmote ASCII frames: `<=>`, a type, a count, `#serial#name#sequence#`, then `KEY:value#`."""

import re
from collections.abc import Iterator
from contextlib import suppress

from hazecast.measurements.quantities import Quantity
from hazecast.measurements.units import MASS_PER_VOLUME
from hazecast.payloads.channel_map import Channel, Channels, PayloadError, channel_key

START = b"<=>"
_NO_READING = -9999
# The count is not used: real frames have more fields than it says.
_HEADER = re.compile(START + rb"[\x80-\xff].#[^#]*#[^#]*#(\d{1,3})#", re.DOTALL)

# Gases are in ppm and pressure is in Pa. BAT is a percentage, so it is no `battery`.
_KNOWN: Channels = {
    "pm25": Channel(quantity="pm25"),
    "pm10": Channel(quantity="pm10"),
    "tc": Channel(quantity="temperature"),
    "hum": Channel(quantity="humidity"),
    "pres": Channel(quantity="pressure", scale=0.01),
    **{
        gas: Channel(quantity=gas, scale=float(per_ppb if gas == "co" else 1000 * per_ppb))
        for gas, per_ppb in MASS_PER_VOLUME.items()
    },
}


def sequence_of(data: bytes) -> int | None:
    return int(header[1]) if (header := _HEADER.match(data)) else None


def read_waspmote(data: bytes, channels: Channels) -> Iterator[tuple[Quantity, float]]:
    if not (header := _HEADER.match(data)):
        raise PayloadError("not a Waspmote ASCII frame: it does not start with <=> and a header")
    *fields, _unfinished = data[header.end() :].decode(errors="replace").split("#")
    mapped = {channel.quantity for channel in channels.values()}
    known = {key: channel for key, channel in _KNOWN.items() if channel.quantity not in mapped}
    for field in fields:
        name, _, text = field.partition(":")
        channel = channels.get(channel_key(name)) or known.get(channel_key(name.removeprefix("GP_")))
        with suppress(ValueError):
            if channel and (number := float(text)) != _NO_READING:
                yield channel.quantity, channel.apply(number)
