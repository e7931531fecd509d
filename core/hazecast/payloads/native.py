"""The `hazecast` node payload and its acknowledgement. docs/protocols.md gives them byte by byte.

A payload is a header, three bytes for each quantity in the header's mask, and a CRC. It is big-endian.
"""

import struct
from binascii import crc_hqx
from typing import NamedTuple

from hazecast.measurements.quantities import Quantity, Values
from hazecast.payloads.errors import PayloadError

MAGIC = b"HZ"
VERSION = 1
MAX_AGE_S = 366 * 86_400
# Sequence numbers have 32 bits, and wrap around.
SEQUENCE_MODULUS = 2**32
# A node sends no sample that is this many sequence numbers past its oldest unacknowledged one.
ACK_WINDOW = 16


class PayloadField(NamedTuple):
    """A quantity that a payload can carry, and how many counts make one of its unit."""

    quantity: Quantity
    counts_per_unit: int


# The fields are in the order of their bits in the mask, from the lowest.
FIELDS = (
    PayloadField("pm25", 100),
    PayloadField("pm10", 100),
    PayloadField("so2", 100),
    PayloadField("no2", 100),
    PayloadField("co", 1000),
    PayloadField("o3", 100),
    PayloadField("temperature", 100),
    PayloadField("dew_point", 100),
    PayloadField("humidity", 100),
    PayloadField("pressure", 100),
    PayloadField("wind_speed", 100),
    PayloadField("wind_direction", 100),
    PayloadField("precipitation", 100),
    PayloadField("battery", 1000),
)

_HEADER = struct.Struct(
    ">2s"  # magic
    "B"  # version
    "B"  # flags
    "H"  # boot number
    "I"  # sequence number
    "H"  # report interval in seconds
    "I"  # age in seconds
    "H"  # mask of the fields that follow
)
_ACK = struct.Struct(
    ">2s"  # magic
    "B"  # version, with the top bit set
    "H"  # boot number
    "I"  # sequence number
)
_ACK_VERSION = 0x80 | VERSION
_WANTS_ACK_FLAG = 0x01
_SIMULATED_FLAG = 0x02
_MASK_BYTES = 2
_VALUE_BYTES = 3
_CRC_BYTES = 2
_CRC_START = 0xFFFF


class NodeSample(NamedTuple):
    """The content of one `hazecast` payload."""

    # The node picks this number at random when it powers up, so a restart can be told from a loss.
    boot: int
    sequence: int
    interval_s: int
    # How long before sending the sample was taken. A node needs no clock.
    age_s: int
    values: Values
    wants_ack: bool = False
    simulated: bool = False


def encode_sample(sample: NodeSample) -> bytes:
    """Return the payload that a node sends for a sample."""
    flags = 0
    if sample.wants_ack:
        flags |= _WANTS_ACK_FLAG
    if sample.simulated:
        flags |= _SIMULATED_FLAG

    mask = 0
    encoded_values = b""
    for bit, (quantity, counts_per_unit) in enumerate(FIELDS):
        if quantity in sample.values:
            mask |= 1 << bit
            count = round(sample.values[quantity] * counts_per_unit)
            encoded_values += count.to_bytes(_VALUE_BYTES, signed=True)

    header = _HEADER.pack(
        MAGIC, VERSION, flags, sample.boot, sample.sequence, sample.interval_s, sample.age_s, mask
    )
    return with_crc(header + encoded_values)


def decode_sample(data: bytes) -> NodeSample:
    """Decode exactly one payload, or raise PayloadError."""
    _check_intact(data)
    _magic, _version, flags, boot, sequence, interval_s, age_s, mask = _HEADER.unpack_from(data)
    has_unknown_fields = mask >> len(FIELDS) != 0
    if has_unknown_fields or len(data) != _size_for(mask):
        raise PayloadError(f"the mask {mask:04X} does not fit a payload of {len(data)} bytes")
    if interval_s == 0 or age_s > MAX_AGE_S:
        raise PayloadError(f"an interval of {interval_s} s with an age of {age_s} s is not possible")
    return NodeSample(
        boot=boot,
        sequence=sequence,
        interval_s=interval_s,
        age_s=age_s,
        values=_decode_values(data, mask),
        wants_ack=bool(flags & _WANTS_ACK_FLAG),
        simulated=bool(flags & _SIMULATED_FLAG),
    )


def declared_size(data: bytes, start: int) -> int:
    """Return the size in bytes that the payload which begins at `start` has according to its mask."""
    header_end = start + _HEADER.size
    mask = int.from_bytes(data[header_end - _MASK_BYTES : header_end])
    return _size_for(mask)


def encode_ack(boot: int, sequence: int) -> bytes:
    """Return the acknowledgement that tells a node that one of its samples is on the gateway's disk."""
    return with_crc(_ACK.pack(MAGIC, _ACK_VERSION, boot, sequence))


def with_crc(content: bytes) -> bytes:
    """Append the CRC-16/CCITT-FALSE of `content` to it."""
    return content + crc_hqx(content, _CRC_START).to_bytes(_CRC_BYTES)


def _check_intact(data: bytes) -> None:
    if not data.startswith(MAGIC):
        raise PayloadError("not a hazecast payload: it does not start with 48 5A")
    version = data[len(MAGIC) : len(MAGIC) + 1]
    if version != VERSION.to_bytes():
        raise PayloadError(f"payload version {version.hex()} is unknown: upgrade the gateway")
    if len(data) < _HEADER.size + _CRC_BYTES or data != with_crc(data[:-_CRC_BYTES]):
        raise PayloadError("the payload's CRC is wrong: it is damaged or cut short")


def _size_for(mask: int) -> int:
    return _HEADER.size + mask.bit_count() * _VALUE_BYTES + _CRC_BYTES


def _decode_values(data: bytes, mask: int) -> Values:
    values: Values = {}
    position = _HEADER.size
    for bit, field in enumerate(FIELDS):
        if mask & (1 << bit):
            count = int.from_bytes(data[position : position + _VALUE_BYTES], signed=True)
            values[field.quantity] = count / field.counts_per_unit
            position += _VALUE_BYTES
    return values
