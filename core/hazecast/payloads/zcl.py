"""Zigbee Cluster Library attribute reports. Unlike the frame around them, they are little-endian."""

import struct
from collections.abc import Iterator

from hazecast.measurements.quantities import Quantity
from hazecast.measurements.units import MASS_PER_VOLUME
from hazecast.payloads.channel_map import PayloadError

_REPORT_ATTRIBUTES = 0x0A
_CLUSTER_SPECIFIC, _HAS_MAKER_CODE = 0x03, 0x04

# By cluster and attribute: the quantity, and its unit per count. Gases come as a fraction of one.
# PM2.5 is specified as a fraction too, but devices send µg/m³.
_MEASUREMENTS: dict[tuple[int, int], tuple[Quantity, float]] = {
    (0x0001, 0x0020): ("battery", 0.1),
    (0x0402, 0): ("temperature", 0.01),
    (0x0403, 0): ("pressure", 1),
    (0x0405, 0): ("humidity", 0.01),
    (0x040C, 0): ("co", 1e6 * float(MASS_PER_VOLUME["co"])),
    (0x0413, 0): ("no2", 1e9 * float(MASS_PER_VOLUME["no2"])),
    (0x0415, 0): ("o3", 1e9 * float(MASS_PER_VOLUME["o3"])),
    (0x0416, 0): ("so2", 1e9 * float(MASS_PER_VOLUME["so2"])),
    (0x042A, 0): ("pm25", 1),
}
# By the type byte on the wire: the layout, and the count that means "no measurement".
_TYPES: dict[int, tuple[str, int | None]] = {
    0x10: ("<B", 0xFF),
    0x18: ("<B", None),
    0x20: ("<B", 0xFF),
    0x21: ("<H", 0xFFFF),
    0x23: ("<I", 0xFFFFFFFF),
    0x28: ("<b", -0x80),
    0x29: ("<h", -0x8000),
    0x2B: ("<i", -0x80000000),
    0x30: ("<B", 0xFF),
    0x39: ("<f", None),
    0x3A: ("<d", None),
}


def sequence_of(data: bytes) -> int | None:
    at = 3 if data and data[0] & _HAS_MAKER_CODE else 1
    return data[at] if len(data) > at else None


def read_zcl(data: bytes, cluster: int) -> Iterator[tuple[Quantity, float]]:
    # Under a maker's code, attribute numbers mean what that maker likes.
    if len(data) < 3 or data[0] & (_CLUSTER_SPECIFIC | _HAS_MAKER_CODE) or data[2] != _REPORT_ATTRIBUTES:
        raise PayloadError(f"the ZCL frame on cluster {cluster:04X} is not a report of standard attributes")
    position = 3
    try:
        while position < len(data):
            attribute, code = struct.unpack_from("<HB", data, position)
            if code not in _TYPES:
                return  # its length is unknown, so nothing behind it can be found
            layout, invalid = _TYPES[code]
            (count,) = struct.unpack_from(layout, data, position + 3)
            position += 3 + struct.calcsize(layout)
            if count != invalid and (known := _MEASUREMENTS.get((cluster, attribute))):
                yield known[0], round(count * known[1], 6)
    except struct.error:
        raise PayloadError("the ZCL report is cut short") from None
