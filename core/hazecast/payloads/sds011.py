"""The frame of a Nova SDS011 particle sensor, which a transparent-mode radio passes on.

The layout is that of the measurement message in Nova Fitness's data sheet.
"""

import struct

from hazecast.measurements.quantities import Values
from hazecast.payloads.errors import PayloadError

# The start byte, and the command number of a measurement.
HEADER = b"\xaa\xc0"

_FRAME = struct.Struct(
    "<2x"  # header
    "H"  # PM2.5 in tenths of µg/m³
    "H"  # PM10 in tenths of µg/m³
    "2x"  # the sensor's id
    "B"  # checksum: the low byte of the sum of the data bytes
    "B"  # tail
)
FRAME_BYTES = _FRAME.size
_DATA_BYTES = slice(2, 8)
_TAIL = 0xAB


def decode_sds011(frame: bytes) -> Values:
    """Return a frame's PM2.5 and PM10."""
    if len(frame) == FRAME_BYTES:
        pm25_tenths, pm10_tenths, checksum, tail = _FRAME.unpack(frame)
        if tail == _TAIL and checksum == sum(frame[_DATA_BYTES]) % 256:
            return {"pm25": pm25_tenths / 10, "pm10": pm10_tenths / 10}
    raise PayloadError("the SDS011 frame's checksum is wrong: it is damaged or cut short")
