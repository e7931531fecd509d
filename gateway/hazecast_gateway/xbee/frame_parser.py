"""The frame bodies that a radio sends to its host, as events (Digi user guide 90001539). No I/O."""

import struct
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from hazecast.identifiers import printable
from hazecast.payloads.xbee_io import PIN_CLUSTER
from hazecast.protocol.field_types import RadioRole

UNKNOWN_NETWORK_ADDRESS = 0xFFFE
DIGI_PROFILE = 0xC105
# Zigbee's own management traffic, which a radio passes on when AO asks for it.
DEVICE_OBJECTS_PROFILE = 0x0000
ROLES: tuple[RadioRole, ...] = ("coordinator", "router", "end-device")
SERIAL_CLUSTER, ANNOUNCEMENT_CLUSTER = 0x0011, 0x0095
# Where radios talk among themselves: configuration, and data with its loopback and commands.
_DIGI_ENDPOINTS = (0xE6, 0xE8)
_MODEM_STATUSES = {
    0x00: "hardware reset",
    0x01: "watchdog reset",
    0x02: "joined the network",
    0x03: "left the network",
    0x06: "coordinator started",
    0x07: "network key changed",
    0x0D: "supply voltage too high",
    0x3E: "network id conflict",
    0x43: "join window opened",
    0x44: "join window closed",
}

# Type, 64-bit address, 16-bit address, options.
RECEIVE_HEADER = struct.Struct(">B8sHB")
# The same, with two endpoints, the cluster and the profile before the options.
EXPLICIT_HEADER = struct.Struct(">B8sHBBHHB")


class Packet(NamedTuple):
    address: str
    # Changes when a node rejoins, so it serves only to answer this packet and to read routes.
    network_address: int
    data: bytes
    # None for serial data.
    cluster: int | None = None


class AtReply(NamedTuple):
    frame_id: int
    command: str
    status: int
    value: bytes
    # None from the local radio.
    address: str | None = None


class Announcement(NamedTuple):
    """A node says who it is, by itself or when asked by ND."""

    address: str
    network_address: int
    name: str
    parent: int = UNKNOWN_NETWORK_ADDRESS
    role: RadioRole | None = None


class Route(NamedTuple):
    address: str
    network_address: int
    # The routers on the way, the node's neighbour first.
    hops: tuple[int, ...]


class ModemStatus(NamedTuple):
    meaning: str


class OtherFrame(NamedTuple):
    """Of a type that we do not use, or too short for its type."""

    type: int


Event: TypeAlias = Packet | AtReply | Announcement | Route | ModemStatus | OtherFrame


def parse_frame(body: bytes) -> Event:
    try:
        return (_PARSERS[body[0]](body) if body[0] in _PARSERS else None) or OtherFrame(body[0])
    except struct.error:
        return OtherFrame(body[0])


def parse_node_record(record: bytes) -> Announcement | None:
    """One answer to ND. Some radios end it after the name, or even within it."""
    if len(record) < 10:
        return None
    name, _, rest = record[10:].partition(b"\0")
    known = record[2:10].hex().upper(), int.from_bytes(record[:2]), _text(name).strip()
    if len(rest) < 3:
        return Announcement(*known)
    return Announcement(*known, int.from_bytes(rest[:2]), ROLES[rest[2]] if rest[2] < len(ROLES) else None)


def _text(data: bytes) -> str:
    return printable(data.decode(errors="replace"))


def _received(body: bytes, cluster: int | None = None) -> Packet:
    _, address, network_address, _ = RECEIVE_HEADER.unpack_from(body)
    return Packet(address.hex().upper(), network_address, body[RECEIVE_HEADER.size :], cluster)


def _explicit(body: bytes) -> Event | None:
    _, address, network_address, endpoint, _, cluster, profile, _ = EXPLICIT_HEADER.unpack_from(body)
    data = body[EXPLICIT_HEADER.size :]
    if profile == DEVICE_OBJECTS_PROFILE:
        return None
    packet = Packet(address.hex().upper(), network_address, data, cluster)
    if profile != DIGI_PROFILE or cluster == PIN_CLUSTER:
        return packet
    if cluster == SERIAL_CLUSTER:
        return packet._replace(cluster=None)
    if cluster == ANNOUNCEMENT_CLUSTER:
        return parse_node_record(data)
    return None if endpoint in _DIGI_ENDPOINTS else packet


def _local_reply(body: bytes) -> AtReply:
    frame_id, command, status = struct.unpack_from(">xB2sB", body)
    return AtReply(frame_id, _text(command), status, body[5:])


def _remote_reply(body: bytes) -> AtReply:
    frame_id, address, command, status = struct.unpack_from(">xB8sxx2sB", body)
    return AtReply(frame_id, _text(command), status, body[15:], address.hex().upper())


def _route(body: bytes) -> Route:
    address, network_address, count = struct.unpack_from(">x8sHxB", body)
    return Route(address.hex().upper(), network_address, struct.unpack_from(f">{count}H", body, 13))


_PARSERS: dict[int, Callable[[bytes], Event | None]] = {
    0x88: _local_reply,
    0x8A: lambda body: ModemStatus(_MODEM_STATUSES.get(body[1], f"status {body[1]:02X}")),
    0x90: _received,
    0x91: _explicit,
    0x92: lambda body: _received(body, PIN_CLUSTER),
    0x95: lambda body: parse_node_record(body[RECEIVE_HEADER.size :]),
    0x97: _remote_reply,
    0xA1: _route,
}
