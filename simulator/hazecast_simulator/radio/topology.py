"""The simulated nodes' radios: who has joined, and by which routers each reaches the coordinator. No I/O."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass

from hazecast_gateway.xbee.frame_parser import DIGI_PROFILE, UNKNOWN_NETWORK_ADDRESS
from hazecast_simulator.faults import DEAD_BATTERY_V, FULL_BATTERY_V, Faults
from hazecast_simulator.radio.at_registers import Device
from hazecast_simulator.sensor_node import Node

_DIGI_MAKER = 0x101E


@dataclass(eq=False)
class Member:
    node: Node
    device: Device
    # The routers in its range, the nearest first. None is the coordinator.
    in_range: Sequence["Member | None"]
    joined: bool


class Mesh:
    """The first two nodes are routers beside the coordinator. The others hang on them by turns."""

    def __init__(self, nodes: Sequence[Node], coordinator: Device, unjoined: int) -> None:
        self._coordinator = coordinator
        self.faults = Faults()
        self.members: list[Member] = []
        network = {name: coordinator.values[name] for name in ("ID", "EE", "KY")}
        for index, node in enumerate(nodes):
            sleep_mode = 4 if index > 2 and index % 2 else 0
            device = Device(node.address, 0x1001 + index, node.name, NJ=0, JN=1, SM=sleep_mode, **network)
            routers = self.members[:2][:: -1 if index % 2 else 1] if index > 1 else [None]
            self.members.append(Member(node, device, routers, joined=index < len(nodes) - unjoined))
        self.by_address = {member.device.address: member for member in self.members}

    def battery_v(self, member: Member) -> float:
        is_dying = member is self.members[-1] and self.faults.battery_v is not None
        return (self.faults.battery_v or 0) if is_dying else FULL_BATTERY_V

    def has_power(self, member: Member) -> bool:
        return self.battery_v(member) > DEAD_BATTERY_V and not (
            self.faults.router_down and member is self.members[0]
        )

    def route(self, member: Member) -> list[Member] | None:
        """Its neighbour first. None if it cannot reach the coordinator."""
        ours = self._coordinator
        if not (
            member.joined
            and self.has_power(member)
            and not ours.role
            and member.device.network == ours.network
        ):
            return None
        for router in member.in_range:
            if router is None:
                return []
            if (onward := self.route(router)) is not None:
                return [router, *onward]
        return None

    def measured(self, member: Member) -> dict[str, bytes]:
        """A router that is second choice is further away."""
        neighbour = next(iter(self.route(member) or ()), None)
        weakness_db = 52 + 5 * (member.device.network_address % 5) + 15 * member.in_range.index(neighbour)
        return {
            "DB": bytes([weakness_db]),
            "%V": round(self.battery_v(member) * 1000).to_bytes(2),
            "AI": b"\0",
        }

    def record(self, member: Member, event: int) -> bytes:
        """As in an answer to ND, and in an announcement."""
        device, neighbour = member.device, next(iter(self.route(member) or ()), None)
        parent = (
            UNKNOWN_NETWORK_ADDRESS
            if device.role == 1
            else neighbour.device.network_address
            if neighbour
            else 0
        )
        trailer = struct.pack(">HBBHH", parent, device.role, event, DIGI_PROFILE, _DIGI_MAKER)
        return device.network_address.to_bytes(2) + device.address + device.name + b"\0" + trailer
