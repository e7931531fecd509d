"""The frame bodies that carry data between nodes and the gateway (Digi user guide 90001539)."""

import io
import struct
from typing import NamedTuple

from xbee import ZigBee

from hazecast_gateway.frames import ApiMode

RECEIVE = 0x90
EXPLICIT_RECEIVE = 0x91
TRANSMIT = 0x10
# A sender whose 64-bit address the coordinator does not know.
UNKNOWN_ADDRESS = "F" * 16
# The profile of Zigbee's own management traffic, which a radio passes on when AO asks for it.
DEVICE_OBJECTS_PROFILE = 0x0000

# Type, 64-bit address, 16-bit address, options.
RECEIVE_HEADER = struct.Struct(">B8sHB")
# The same, with two endpoints, the cluster and the profile before the options.
EXPLICIT_HEADER = struct.Struct(">B8sHBBHHB")
# Type, frame id, 64-bit address, 16-bit address, radius, options.
TRANSMIT_HEADER = struct.Struct(">BB8sHBB")


class Packet(NamedTuple):
    address: str
    # Changes when a node rejoins, so it serves only to answer this packet.
    network_address: int
    data: bytes


def parse_packet(body: bytes) -> Packet | None:
    """None for a frame that holds no data from a node."""
    if body[0] == RECEIVE and len(body) >= RECEIVE_HEADER.size:
        _, address, network_address, _ = RECEIVE_HEADER.unpack_from(body)
        return Packet(address.hex().upper(), network_address, body[RECEIVE_HEADER.size :])
    if body[0] == EXPLICIT_RECEIVE and len(body) >= EXPLICIT_HEADER.size:
        _, address, network_address, _, _, _, profile, _ = EXPLICIT_HEADER.unpack_from(body)
        if profile != DEVICE_OBJECTS_PROFILE:
            return Packet(address.hex().upper(), network_address, body[EXPLICIT_HEADER.size :])
    return None


def transmit_frame(packet: Packet, mode: ApiMode) -> bytes:
    """Frame id 0 asks the radio for no status: a node that misses the answer asks again."""
    line = io.BytesIO()
    ZigBee(line, escaped=mode == 2).send(
        "tx",
        frame_id=b"\x00",
        dest_addr_long=bytes.fromhex(packet.address),
        dest_addr=packet.network_address.to_bytes(2),
        data=packet.data,
    )
    return line.getvalue()
