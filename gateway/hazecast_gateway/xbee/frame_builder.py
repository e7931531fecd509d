"""The frames that we send, built by the xbee library."""

import io

from xbee import ZigBee

from hazecast_gateway.xbee.frame_parser import Packet
from hazecast_gateway.xbee.framing import ApiMode

_APPLY_AT_ONCE = b"\x02"


def transmit_frame(packet: Packet, mode: ApiMode) -> bytes:
    """Frame id 0 asks the radio for no status: a node that misses the answer asks again."""
    return _frame(
        "tx",
        mode,
        frame_id=b"\x00",
        dest_addr_long=bytes.fromhex(packet.address),
        dest_addr=packet.network_address.to_bytes(2),
        data=packet.data,
    )


def at_frame(
    frame_id: int,
    command: str,
    value: bytes,
    mode: ApiMode,
    address: str | None = None,
    *,
    queued: bool = False,
) -> bytes:
    """A queued value takes effect at the next AC."""
    fields = {"frame_id": bytes([frame_id]), "command": command.encode()} | (
        {"parameter": value} if value else {}
    )
    if address is None:
        return _frame("queued_at" if queued else "at", mode, **fields)
    return _frame("remote_at", mode, dest_addr_long=bytes.fromhex(address), options=_APPLY_AT_ONCE, **fields)


def _frame(name: str, mode: ApiMode, **fields: bytes) -> bytes:
    line = io.BytesIO()
    ZigBee(line, escaped=mode == 2).send(name, **fields)
    return line.getvalue()
