"""What the traffic tells about the shape of the network. No I/O."""

from dataclasses import dataclass
from datetime import datetime

from hazecast.protocol.field_types import RadioRole
from hazecast.protocol.mqtt_messages import UNKNOWN_ADDRESS
from hazecast_gateway.xbee.frame_parser import (
    UNKNOWN_NETWORK_ADDRESS,
    Announcement,
    AtReply,
    Event,
    Packet,
    Route,
    parse_node_record,
)

_MAX_HOPS = 40


@dataclass
class Member:
    name: str | None = None
    role: RadioRole | None = None
    parent: int = UNKNOWN_NETWORK_ADDRESS
    hops: tuple[int, ...] | None = None
    signal_dbm: int | None = None
    signal_at: datetime | None = None


class Mesh:
    def __init__(self) -> None:
        self.members: dict[str, Member] = {}
        # Stands for the latest request to open joining. An earlier one stops when it sees another here.
        self.join_request = object()
        self._addresses: dict[int, str] = {0: "coordinator"}

    def note(self, event: Event | None, now: datetime) -> str | None:
        """Returns the address of the node that it tells about."""
        if isinstance(event, AtReply) and not event.status:
            if event.command == "ND":
                event = parse_node_record(event.value)
            elif event.command == "DB" and event.address and event.value:
                # Asked of the node, DB is how well it heard the question. The coordinator's own DB would be
                # of whichever packet came last.
                member = self.members.setdefault(event.address, Member())
                member.signal_dbm, member.signal_at = -event.value[-1], now
                return event.address
        if not isinstance(event, Packet | Announcement | Route) or event.address == UNKNOWN_ADDRESS:
            return None
        member = self.members.setdefault(event.address, Member())
        if event.network_address not in (0, UNKNOWN_NETWORK_ADDRESS):
            self._addresses[event.network_address] = event.address
        if isinstance(event, Announcement):
            member.name, member.role, member.parent = event.name or None, event.role, event.parent
        elif isinstance(event, Route):
            member.hops = event.hops[:_MAX_HOPS]
        return event.address

    def parent(self, address: str) -> str | None:
        """Only an end device has one. For a router, this is its next hop."""
        member = self.members[address]
        if member.parent != UNKNOWN_NETWORK_ADDRESS:
            return self._name(member.parent)
        return None if member.hops is None else self._name((*member.hops, 0)[0])

    def route(self, address: str) -> list[str] | None:
        hops = self.members[address].hops
        return None if hops is None else list(map(self._name, hops))

    def _name(self, network_address: int) -> str:
        return self._addresses.get(network_address, f"{network_address:04X}")
