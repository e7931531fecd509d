"""The API of the simulated coordinator: frame bodies go in, and frame bodies come out. It does no I/O."""

import random
import struct
from collections.abc import Iterator
from datetime import datetime, timedelta

from hazecast.times import EARLIEST
from hazecast_gateway.xbee import at_parameters
from hazecast_gateway.xbee import frame_layouts as layouts
from hazecast_gateway.xbee.at_errors import AtStatus
from hazecast_gateway.xbee.frame_layouts import FrameType
from hazecast_simulator.radio.at_registers import AtRegisters, AtResult
from hazecast_simulator.radio.mesh import MeshMember, SimulatedMesh

# When NJ is 0, CB 2 opens joining for this long.
JOIN_WINDOW = timedelta(minutes=1)

_SUPPLY_MV = 3300
_SIGNAL_DBM = -48
# With this bit of AO, received data comes in explicit frames.
_EXPLICIT_OUTPUT_BIT = 0x01
# With this AR, the coordinator asks for no route records.
_NO_ROUTE_BROADCASTS = 0xFF
_PACKET_ACKNOWLEDGED_OPTION = 0x01

# The delivery statuses of a transmit status.
_DELIVERED = 0x00
_ADDRESS_NOT_FOUND = 0x24

_NODE_RECORD_END = struct.Struct(
    ">B"  # the event that caused the record
    "H"  # profile
    "H"  # manufacturer
)
_NO_EVENT = 0
_JOINED_EVENT = 2
_DIGI_MANUFACTURER = 0x101E
_DEVICE_TYPE_BY_ROLE = {role: device_type for device_type, role in layouts.ROLE_BY_DEVICE_TYPE.items()}


class FrameHandler:
    """Answers the host's frames, and passes on the traffic of the simulated mesh."""

    def __init__(self, registers: AtRegisters, mesh: SimulatedMesh, generator: random.Random) -> None:
        self._registers = registers
        self._mesh = mesh
        self._random = generator
        self._joining_open_until = EARLIEST

    def traffic(self, now: datetime) -> Iterator[bytes]:
        """Yield the frames that the nodes have caused by now."""
        for member in self._mesh.members:
            if not member.joined and self._is_joining_open(now):
                yield self._join(member)
            if not member.node.is_caught_up(now):
                yield from self._reports(member, now)

    def respond(self, body: bytes, now: datetime) -> Iterator[bytes]:
        """Carry out a frame from the host, and yield the responses. An unknown or short frame is ignored."""
        frame_type, frame_id = body[:2]
        is_local_at = frame_type in (FrameType.AT_COMMAND, FrameType.QUEUED_AT_COMMAND)
        if is_local_at and len(body) >= layouts.AT_COMMAND.size:
            responses = self._local_at(body, now)
        elif frame_type == FrameType.REMOTE_AT_COMMAND and len(body) >= layouts.REMOTE_AT_COMMAND.size:
            responses = [self._remote_at(body)]
        elif frame_type == FrameType.TRANSMIT_REQUEST and len(body) > layouts.TRANSMIT_REQUEST.size:
            responses = [self._transmit(body)]
        else:
            return
        if frame_id != layouts.NO_RESPONSE_FRAME_ID:
            yield from responses

    def execute_at(self, command: str, value: bytes, now: datetime, *, apply: bool) -> AtResult:
        """Carry out an AT command on the coordinator itself, whether it came in a frame or as text."""
        if command == "CB" and value == at_parameters.OPEN_JOINING_PRESSES:
            join_time_s = self._registers.values["NJ"]
            self._joining_open_until = now + (timedelta(seconds=join_time_s) if join_time_s else JOIN_WINDOW)
        join_state = at_parameters.JOINED if self._forms_network() else at_parameters.NO_NETWORK_FOUND
        measured = {
            "AI": join_state.to_bytes(),
            "%V": _SUPPLY_MV.to_bytes(2),
            "DB": (-_SIGNAL_DBM).to_bytes(),
        }
        return self._registers.execute(command, value, measured, apply=apply)

    def _forms_network(self) -> bool:
        return self._registers.role == "coordinator"

    def _is_joining_open(self, now: datetime) -> bool:
        return now < self._joining_open_until and self._forms_network()

    def _join(self, member: MeshMember) -> bytes:
        # The member stands for a node that was set up from the same network file as the coordinator.
        member.registers.values.update(self._registers.network_settings)
        member.joined = True
        record = self._node_record(member, _JOINED_EVENT)
        return self._received(
            member, record, FrameType.NODE_IDENTIFICATION, layouts.NODE_IDENTIFICATION_CLUSTER
        )

    def _reports(self, member: MeshMember, now: datetime) -> Iterator[bytes]:
        route = self._mesh.route(member)
        if route is None:
            return
        payloads = list(member.node.payloads_due(now, self._mesh.battery_v(member)))
        if payloads:
            yield from self._route_record(member, route)
        for payload in payloads:
            if self._happens(self._mesh.faults.loss_share):
                continue
            frame = self._received(member, payload, FrameType.RECEIVE_PACKET, layouts.SERIAL_DATA_CLUSTER)
            is_repeated = self._happens(self._mesh.faults.retry_share)
            yield frame
            if is_repeated:
                yield frame

    def _local_at(self, body: bytes, now: datetime) -> list[bytes]:
        frame_type, frame_id, command = layouts.AT_COMMAND.unpack_from(body)
        value = body[layouts.AT_COMMAND.size :]
        if command == b"ND":
            return list(self._discover(frame_id, wanted_name=value))
        apply = frame_type == FrameType.AT_COMMAND
        result = self.execute_at(command.decode(errors="replace"), value, now, apply=apply)
        return [
            layouts.AT_RESPONSE.pack(FrameType.AT_RESPONSE, frame_id, command, result.status) + result.value
        ]

    def _discover(self, frame_id: int, wanted_name: bytes) -> Iterator[bytes]:
        """Yield an answer to ND for each reachable node, or only for those with the wanted name."""
        header = layouts.AT_RESPONSE.pack(FrameType.AT_RESPONSE, frame_id, b"ND", AtStatus.OK)
        for member in self._mesh.members:
            route = self._mesh.route(member)
            if route is not None and wanted_name in (b"", member.registers.name):
                yield from self._route_record(member, route)
                yield header + self._node_record(member, _NO_EVENT)

    def _remote_at(self, body: bytes) -> bytes:
        _type, frame_id, address, network_address, options, command = layouts.REMOTE_AT_COMMAND.unpack_from(
            body
        )
        member = self._mesh.find_reachable(address)
        if member is None:
            result = AtResult(AtStatus.NOT_REACHED)
        else:
            network_address = member.registers.network_address
            result = member.registers.execute(
                command.decode(errors="replace"),
                value=body[layouts.REMOTE_AT_COMMAND.size :],
                measured=self._mesh.measured(member),
                apply=bool(options & layouts.APPLY_CHANGES_OPTION),
            )
        header = layouts.REMOTE_AT_RESPONSE.pack(
            FrameType.REMOTE_AT_RESPONSE, frame_id, address, network_address, command, result.status
        )
        return header + result.value

    def _transmit(self, body: bytes) -> bytes:
        _type, frame_id, address, network_address, _radius, _options = layouts.TRANSMIT_REQUEST.unpack_from(
            body
        )
        member = self._mesh.find_reachable(address)
        if member is not None and not self._happens(self._mesh.faults.loss_share):
            member.node.receive(body[layouts.TRANSMIT_REQUEST.size :])
        retry_count = 0
        delivery_status = _ADDRESS_NOT_FOUND if member is None else _DELIVERED
        discovery_status = 0
        return layouts.TRANSMIT_STATUS.pack(
            FrameType.TRANSMIT_STATUS,
            frame_id,
            network_address,
            retry_count,
            delivery_status,
            discovery_status,
        )

    def _route_record(self, member: MeshMember, route: list[MeshMember]) -> Iterator[bytes]:
        """Yield a node's route record, if the coordinator asks for those."""
        if self._registers.values["AR"] == _NO_ROUTE_BROADCASTS:
            return
        sender = member.registers
        header = layouts.ROUTE_RECORD.pack(
            FrameType.ROUTE_RECORD,
            sender.address,
            sender.network_address,
            _PACKET_ACKNOWLEDGED_OPTION,
            len(route),
        )
        yield header + b"".join(router.registers.network_address.to_bytes(2) for router in route)

    def _received(self, member: MeshMember, data: bytes, frame_type: FrameType, cluster: int) -> bytes:
        """Return the frame for data from a node: one of `frame_type`, or with AO=1 an explicit one."""
        sender = member.registers
        if self._registers.values["AO"] & _EXPLICIT_OUTPUT_BIT:
            header = layouts.EXPLICIT_RECEIVE.pack(
                FrameType.EXPLICIT_RECEIVE,
                sender.address,
                sender.network_address,
                layouts.DIGI_DATA_ENDPOINT,
                layouts.DIGI_DATA_ENDPOINT,
                cluster,
                layouts.DIGI_PROFILE,
                _PACKET_ACKNOWLEDGED_OPTION,
            )
        else:
            header = layouts.RECEIVE_PACKET.pack(
                frame_type, sender.address, sender.network_address, _PACKET_ACKNOWLEDGED_OPTION
            )
        return header + data

    def _node_record(self, member: MeshMember, event: int) -> bytes:
        """Return what a node says of itself, in an answer to ND or when it joins."""
        radio = member.registers
        router = self._mesh.first_router(member)
        if radio.role == "router":
            parent = layouts.UNKNOWN_NETWORK_ADDRESS  # Only an end device has a parent.
        elif router is None:
            parent = layouts.COORDINATOR_NETWORK_ADDRESS
        else:
            parent = router.registers.network_address
        return (
            layouts.NODE_RECORD_HEAD.pack(radio.network_address, radio.address)
            + radio.name
            + b"\0"
            + layouts.NODE_RECORD_TAIL.pack(parent, _DEVICE_TYPE_BY_ROLE[radio.role])
            + _NODE_RECORD_END.pack(event, layouts.DIGI_PROFILE, _DIGI_MANUFACTURER)
        )

    def _happens(self, probability: float) -> bool:
        return self._random.random() < probability
