"""The frames that the host sends to its radio. The `xbee` library builds them."""

import io
from typing import NamedTuple

from xbee import ZigBee

from hazecast_gateway.xbee.events import Packet
from hazecast_gateway.xbee.frame_layouts import APPLY_CHANGES_OPTION, NO_RESPONSE_FRAME_ID
from hazecast_gateway.xbee.framing import ESCAPED_MODE, ApiMode


class AtCommand(NamedTuple):
    """An AT command to send."""

    # Two characters, such as NJ.
    name: str
    # The value to set. Without one, the parameter is read.
    value: bytes = b""
    # The node that is to carry it out, or None for the local radio.
    address: str | None = None
    # A queued value takes effect at the next AC. Only the local radio queues.
    queued: bool = False


def transmit_frame(packet: Packet, mode: ApiMode) -> bytes:
    """Return the frame that sends a packet. It asks for no status, as a node that misses it asks again."""
    return _build(
        "tx",
        mode,
        frame_id=NO_RESPONSE_FRAME_ID.to_bytes(),
        dest_addr_long=bytes.fromhex(packet.address),
        dest_addr=packet.network_address.to_bytes(2),
        data=packet.data,
    )


def at_frame(frame_id: int, command: AtCommand, mode: ApiMode) -> bytes:
    """Return the frame that sends an AT command. The response repeats `frame_id`."""
    fields = {"frame_id": frame_id.to_bytes(), "command": command.name.encode()}
    if command.value:
        fields["parameter"] = command.value
    if command.address is not None:
        fields["dest_addr_long"] = bytes.fromhex(command.address)
        fields["options"] = APPLY_CHANGES_OPTION.to_bytes()
        return _build("remote_at", mode, **fields)
    return _build("queued_at" if command.queued else "at", mode, **fields)


def _build(frame_name: str, mode: ApiMode, **fields: bytes) -> bytes:
    # The library only writes frames to a serial port, so it is given a buffer for one.
    buffer = io.BytesIO()
    ZigBee(buffer, escaped=mode == ESCAPED_MODE).send(frame_name, **fields)
    return buffer.getvalue()
