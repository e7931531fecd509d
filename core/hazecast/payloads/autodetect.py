"""Finding the formats that have a header and a checksum, and so need no configuration."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hazecast.measurements.quantities import Values
from hazecast.payloads import native, plantower
from hazecast.payloads.channel_map import PayloadError

HEADER = re.compile(
    b"|".join(map(re.escape, (native.MAGIC, plantower.PLANTOWER_HEADER, plantower.SDS011_HEADER)))
)


class Found(NamedTuple):
    start: int
    end: int
    format: str
    content: native.Sample | Values


def find_frames(data: bytes) -> Iterator[Found]:
    """The sound frames, in order. What lies between them is left to the caller."""
    position = 0
    while header := HEADER.search(data, position):
        try:
            found = _frame_at(data, header)
        except PayloadError:
            position = header.start() + 1
        else:
            position = found.end
            yield found


def why_not_framed(data: bytes) -> str | None:
    """For bytes that hold no sound frame: what is wrong with the one that they begin, if they begin one."""
    if header := HEADER.match(data):
        try:
            _frame_at(data, header)
        except PayloadError as error:
            return str(error)
    return None


def _frame_at(data: bytes, header: re.Match[bytes]) -> Found:
    start = header.start()
    if header[0] == native.MAGIC:
        end = start + native.declared_size(data, start)
        return Found(start, end, "hazecast", native.decode_sample(data[start:end]))
    if header[0] == plantower.PLANTOWER_HEADER:
        end = start + plantower.PLANTOWER_BYTES
        return Found(start, end, "pms5003", plantower.decode_plantower(data[start:end]))
    end = start + plantower.SDS011_BYTES
    return Found(start, end, "sds011", plantower.decode_sds011(data[start:end]))
