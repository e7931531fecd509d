"""The coordinator's API: frame bodies in, frame bodies out. No I/O."""

import random
import struct
from collections.abc import Iterator
from datetime import datetime, timedelta

from hazecast.times import EARLIEST
from hazecast_gateway.xbee import frame_parser
from hazecast_simulator.radio.at_registers import Device
from hazecast_simulator.radio.topology import Member, Mesh

JOIN_WINDOW = timedelta(minutes=1)
_ACKNOWLEDGED, _JOINED, _NOT_REACHED, _NO_ADDRESS = 0x01, 2, 4, 0x24
_DIGI_ENDPOINT = 0xE8
# Type, frame id, 64-bit address, 16-bit address, then radius and options, or options and command.
_TRANSMIT, _REMOTE_AT = struct.Struct(">BB8sHBB"), struct.Struct(">BB8sHB2s")


class Firmware:
    def __init__(self, device: Device, mesh: Mesh, generator: random.Random) -> None:
        self._device, self._mesh, self._random = device, mesh, generator
        self._joining_until = EARLIEST

    def traffic(self, now: datetime) -> Iterator[bytes]:
        """What the network brings by now."""
        mesh = self._mesh
        for member in mesh.members:
            if not member.joined and now < self._joining_until and not self._device.role:
                # It stands for a node that was set up from the same network file.
                member.device.values |= {name: self._device.values[name] for name in ("ID", "EE", "KY")}
                member.joined = True
                yield self._received(member, mesh.record(member, _JOINED), frame_parser.ANNOUNCEMENT_CLUSTER)
            if not member.node.has_due(now) or (route := mesh.route(member)) is None:
                continue
            payloads = list(member.node.payloads_due(now, mesh.battery_v(member)))
            yield from self._route_record(member, route) if payloads else ()
            for payload in payloads:
                if self._random.random() >= mesh.faults.loss_share:
                    yield from [self._received(member, payload)] * (
                        1 + (self._random.random() < mesh.faults.retry_share)
                    )

    def obey(self, body: bytes, now: datetime) -> Iterator[bytes]:
        """Frame id 0 asks for no reply."""
        if body[0] in (0x08, 0x09) and len(body) >= 4:
            replies = self._local(body[:2], body[2:4], body[4:], now)
        elif body[0] == 0x17 and len(body) >= _REMOTE_AT.size:
            replies = self._remote(body)
        elif body[0] == 0x10 and len(body) > _TRANSMIT.size:
            replies = self._transmit(body)
        else:
            return
        yield from (reply for reply in replies if body[1])

    def at(self, command: str, value: bytes, now: datetime, *, apply: bool) -> tuple[int, bytes]:
        if (command, value) == ("CB", b"\x02"):
            self._joining_until = now + (timedelta(seconds=self._device.values["NJ"]) or JOIN_WINDOW)
        live = {"AI": b"\x21" if self._device.role else b"\0", "%V": (3300).to_bytes(2), "DB": b"\x30"}
        return self._device.command(command, value, live, apply=apply)

    def _local(self, head: bytes, command: bytes, value: bytes, now: datetime) -> Iterator[bytes]:
        reply = b"\x88" + head[1:] + command
        if command != b"ND":
            status, answer = self.at(command.decode(errors="replace"), value, now, apply=head[0] == 0x08)
            yield reply + bytes([status]) + answer
            return
        for member in self._mesh.members:
            if (route := self._mesh.route(member)) is not None and value in (b"", member.device.name):
                yield from self._route_record(member, route)
                yield reply + b"\0" + self._mesh.record(member, 0)

    def _remote(self, body: bytes) -> Iterator[bytes]:
        _, frame_id, address, network_address, options, command = _REMOTE_AT.unpack_from(body)
        status, answer = _NOT_REACHED, b""
        if member := self._reachable(address):
            network_address, value = member.device.network_address, body[_REMOTE_AT.size :]
            live = self._mesh.measured(member)
            status, answer = member.device.command(
                command.decode(errors="replace"), value, live, apply=bool(options & 2)
            )
        yield struct.pack(">BB8sH2sB", 0x97, frame_id, address, network_address, command, status) + answer

    def _transmit(self, body: bytes) -> Iterator[bytes]:
        _, frame_id, address, network_address, _, _ = _TRANSMIT.unpack_from(body)
        member = self._reachable(address)
        if member and self._random.random() >= self._mesh.faults.loss_share:
            member.node.receive(body[_TRANSMIT.size :])
        yield struct.pack(">BBHBBB", 0x8B, frame_id, network_address, 0, 0 if member else _NO_ADDRESS, 0)

    def _reachable(self, address: bytes) -> Member | None:
        member = self._mesh.by_address.get(address)
        return member if member and self._mesh.route(member) is not None else None

    def _route_record(self, member: Member, route: list[Member]) -> Iterator[bytes]:
        if self._device.values["AR"] != 0xFF:
            own, hops = member.device, [each.device.network_address for each in route]
            yield struct.pack(
                f">B8sHBB{len(hops)}H",
                0xA1,
                own.address,
                own.network_address,
                _ACKNOWLEDGED,
                len(hops),
                *hops,
            )

    def _received(self, member: Member, data: bytes, cluster: int = frame_parser.SERIAL_CLUSTER) -> bytes:
        sender = member.device.address, member.device.network_address
        if self._device.values["AO"] & 1:
            where = _DIGI_ENDPOINT, _DIGI_ENDPOINT, cluster, frame_parser.DIGI_PROFILE
            return frame_parser.EXPLICIT_HEADER.pack(0x91, *sender, *where, _ACKNOWLEDGED) + data
        return (
            frame_parser.RECEIVE_HEADER.pack(
                0x90 if cluster == frame_parser.SERIAL_CLUSTER else 0x95, *sender, _ACKNOWLEDGED
            )
            + data
        )
