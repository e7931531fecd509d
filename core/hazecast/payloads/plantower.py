"""The frames of two particle sensors, as a transparent-mode radio passes them on."""

import struct

from hazecast.measurements.quantities import Values
from hazecast.payloads.channel_map import PayloadError

PLANTOWER_HEADER, PLANTOWER_BYTES = b"\x42\x4d\x00\x1c", 32
SDS011_HEADER, SDS011_BYTES = b"\xaa\xc0", 10


def decode_plantower(frame: bytes) -> Values:
    """The "atmospheric" values of a PMS5003 or PMS7003, which the maker means for outdoor air."""
    if len(frame) != PLANTOWER_BYTES or sum(frame[:-2]) != int.from_bytes(frame[-2:]):
        raise PayloadError("the Plantower frame's checksum is wrong: it is damaged or cut short")
    pm25, pm10 = struct.unpack_from(">2H", frame, 12)
    return {"pm25": float(pm25), "pm10": float(pm10)}


def decode_sds011(frame: bytes) -> Values:
    if len(frame) != SDS011_BYTES or frame[8:] != bytes([sum(frame[2:8]) % 256, 0xAB]):
        raise PayloadError("the SDS011 frame's checksum is wrong: it is damaged or cut short")
    pm25, pm10 = struct.unpack_from("<2H", frame, 2)
    return {"pm25": pm25 / 10, "pm10": pm10 / 10}
