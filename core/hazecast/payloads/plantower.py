"""The frame of a Plantower PMS5003 or PMS7003 particle sensor, which a transparent-mode radio passes on.

The layout is that of the active mode in Plantower's data manual.
"""

import struct

from hazecast.measurements.quantities import Values
from hazecast.payloads.errors import PayloadError

# The start characters "BM", and the length of the rest, which is always 28.
HEADER = b"\x42\x4d\x00\x1c"

_FRAME = struct.Struct(
    ">4x"  # header
    "6x"  # PM1.0, PM2.5 and PM10 for standard particles (CF=1)
    "2x"  # atmospheric PM1.0
    "H"  # atmospheric PM2.5 in µg/m³
    "H"  # atmospheric PM10 in µg/m³
    "14x"  # six particle counts and a reserved word
    "H"  # checksum: the sum of all bytes before it
)
FRAME_BYTES = _FRAME.size
_CHECKSUM_BYTES = 2


def decode_plantower(frame: bytes) -> Values:
    """Return a frame's "atmospheric" values, which the maker means for outdoor air."""
    if len(frame) == FRAME_BYTES:
        pm25, pm10, checksum = _FRAME.unpack(frame)
        if checksum == sum(frame[:-_CHECKSUM_BYTES]):
            return {"pm25": float(pm25), "pm10": float(pm10)}
    raise PayloadError("the Plantower frame's checksum is wrong: it is damaged or cut short")
