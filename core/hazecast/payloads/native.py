"""The `hazecast` node payload and its acknowledgement. docs/protocols.md gives them byte by byte."""

import struct
from binascii import crc_hqx
from typing import NamedTuple

from hazecast.measurements.quantities import Quantity, Values
from hazecast.payloads.channel_map import PayloadError

MAGIC = b"HZ"
VERSION = 1
ACK_MARK = 0x80 | VERSION
WANTS_ACK, SIMULATED = 0x01, 0x02
MAX_AGE_S = 366 * 86_400
# A node sends no sample that is this many sequence numbers past its oldest unacknowledged one.
ACK_WINDOW = 16

# In the order of their bits in the mask: the quantity, and how many counts make one of its unit.
FIELDS: tuple[tuple[Quantity, int], ...] = (
    ("pm25", 100),
    ("pm10", 100),
    ("so2", 100),
    ("no2", 100),
    ("co", 1000),
    ("o3", 100),
    ("temperature", 100),
    ("dew_point", 100),
    ("humidity", 100),
    ("pressure", 100),
    ("wind_speed", 100),
    ("wind_direction", 100),
    ("precipitation", 100),
    ("battery", 1000),
)

# Magic, version, flags, boot, sequence, interval, age, mask.
_HEADER = struct.Struct(">2sBBHIHIH")
_ACK = struct.Struct(">2sBHI")
_VALUE_BYTES = 3
_CRC_BYTES = 2


class Sample(NamedTuple):
    boot: int
    sequence: int
    interval_s: int
    age_s: int
    values: Values
    wants_ack: bool = False
    simulated: bool = False


def encode_sample(sample: Sample) -> bytes:
    present = [(bit, *field) for bit, field in enumerate(FIELDS) if field[0] in sample.values]
    flags = WANTS_ACK * sample.wants_ack | SIMULATED * sample.simulated
    mask = sum(1 << bit for bit, _, _ in present)
    header = _HEADER.pack(
        MAGIC, VERSION, flags, sample.boot, sample.sequence, sample.interval_s, sample.age_s, mask
    )
    counts = (round(sample.values[name] * scale) for _, name, scale in present)
    return _with_crc(header + b"".join(count.to_bytes(_VALUE_BYTES, signed=True) for count in counts))


def declared_size(data: bytes, start: int) -> int:
    """Of the payload that begins at `start`, by its mask."""
    mask = int.from_bytes(data[start + _HEADER.size - 2 : start + _HEADER.size])
    return _HEADER.size + mask.bit_count() * _VALUE_BYTES + _CRC_BYTES


def decode_sample(data: bytes) -> Sample:
    if not data.startswith(MAGIC):
        raise PayloadError("not a hazecast payload: it does not start with 48 5A")
    if data[2:3] != bytes([VERSION]):
        raise PayloadError(f"payload version {data[2:3].hex()} is unknown: upgrade the gateway")
    if len(data) < _HEADER.size + _CRC_BYTES or data != _with_crc(data[:-_CRC_BYTES]):
        raise PayloadError("the payload's CRC is wrong: it is damaged or cut short")
    _, _, flags, boot, sequence, interval_s, age_s, mask = _HEADER.unpack_from(data)
    present = [field for bit, field in enumerate(FIELDS) if mask >> bit & 1]
    if mask >> len(FIELDS) or len(data) != _HEADER.size + len(present) * _VALUE_BYTES + _CRC_BYTES:
        raise PayloadError(f"the mask {mask:04X} does not fit a payload of {len(data)} bytes")
    if interval_s == 0 or age_s > MAX_AGE_S:
        raise PayloadError(f"an interval of {interval_s} s with an age of {age_s} s is not possible")
    offsets = range(_HEADER.size, len(data) - _CRC_BYTES, _VALUE_BYTES)
    values = {
        name: int.from_bytes(data[offset : offset + _VALUE_BYTES], signed=True) / scale
        for offset, (name, scale) in zip(offsets, present, strict=True)
    }
    return Sample(boot, sequence, interval_s, age_s, values, bool(flags & WANTS_ACK), bool(flags & SIMULATED))


def encode_ack(boot: int, sequence: int) -> bytes:
    return _with_crc(_ACK.pack(MAGIC, ACK_MARK, boot, sequence))


def _with_crc(content: bytes) -> bytes:
    return content + crc_hqx(content, 0xFFFF).to_bytes(_CRC_BYTES)
