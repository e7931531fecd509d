"""A coordinator radio behind a pseudo-terminal."""

import os
import select
import threading
import tty
from collections.abc import Sequence
from contextlib import suppress

from hazecast.quantities import is_possible
from hazecast.times import Clock, utc_now
from hazecast_gateway import packets
from hazecast_gateway.frames import ApiMode, Frame, FrameReader, encode_frame
from hazecast_simulator.city import City
from hazecast_simulator.node import Node, samples_of

REPORT_INTERVAL_S = 300
POLL_EVERY_S = 0.2
_ACKNOWLEDGED = 0x01
# Endpoints, cluster and profile of ordinary serial data in an explicit frame.
_SERIAL_DATA = (0xE8, 0xE8, 0x0011, 0xC105)


def nodes_for(city: City) -> list[Node]:
    """One node for each station, in order. No sensor reports an impossible value, so those are left out."""
    nodes = []
    for index, hours in enumerate(city.values()):
        possible = {
            hour: dict(item for item in values.items() if is_possible(*item))
            for hour, values in hours.items()
        }
        samples = samples_of(possible, REPORT_INTERVAL_S, index / len(city))
        nodes.append(Node(f"0013A200{0x51A00001 + index:08X}", REPORT_INTERVAL_S, samples))
    return nodes


class Coordinator:
    def __init__(
        self, nodes: Sequence[Node], mode: ApiMode = 2, *, explicit: bool = False, clock: Clock = utc_now
    ) -> None:
        """`explicit` is AO=1: data arrives in 0x91 frames."""
        self._nodes = {bytes.fromhex(node.address): node for node in nodes}
        self._mode, self._explicit, self._clock = mode, explicit, clock
        self._reader = FrameReader()
        # The host's end stays open here too, so that the line survives a gateway that comes and goes.
        self._line, self._host_end = os.openpty()
        tty.setraw(self._host_end)
        os.set_blocking(self._line, False)
        self.port = os.ttyname(self._host_end)

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            self._pass_on_samples()
            readable, _, _ = select.select([self._line], [], [], POLL_EVERY_S)
            events = self._reader.feed(os.read(self._line, 65_536)) if readable else self._reader.silence()
            for event in events:
                if isinstance(event, Frame):
                    self._obey(event.body)

    def close(self) -> None:
        os.close(self._line)
        os.close(self._host_end)

    def _pass_on_samples(self) -> None:
        # As on a real line, what nobody reads is lost. The nodes send it again.
        with suppress(BlockingIOError):
            for network_address, (address, node) in enumerate(self._nodes.items(), 1):
                header = (
                    packets.EXPLICIT_HEADER.pack(
                        packets.EXPLICIT_RECEIVE, address, network_address, *_SERIAL_DATA, _ACKNOWLEDGED
                    )
                    if self._explicit
                    else packets.RECEIVE_HEADER.pack(packets.RECEIVE, address, network_address, _ACKNOWLEDGED)
                )
                for payload in node.payloads_due(self._clock()):
                    os.write(self._line, encode_frame(header + payload, self._mode))

    def _obey(self, body: bytes) -> None:
        header = packets.TRANSMIT_HEADER
        in_our_mode = self._reader.mode in (None, self._mode)
        if in_our_mode and body[0] == packets.TRANSMIT and len(body) > header.size:
            _, _, address, *_ = header.unpack_from(body)
            if address in self._nodes:
                self._nodes[address].receive(body[header.size :])
