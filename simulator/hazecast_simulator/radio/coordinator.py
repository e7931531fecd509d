"""A simulated coordinator radio behind a serial port. It connects the port to the handlers and the mesh."""

import random
import threading
import time
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Literal, TypeAlias

from hazecast.times import Clock, utc_now
from hazecast_gateway.xbee.at_parameters import TRANSPARENT_MODE
from hazecast_gateway.xbee.frame_layouts import COORDINATOR_NETWORK_ADDRESS
from hazecast_gateway.xbee.framing import ESCAPED_MODE, PLAIN_MODE, ApiMode, Frame, FrameReader, encode_frame
from hazecast_simulator.faults import FaultName, faults_at
from hazecast_simulator.radio.at_registers import AtRegisters, AtResult
from hazecast_simulator.radio.frame_handler import FrameHandler
from hazecast_simulator.radio.mesh import SimulatedMesh
from hazecast_simulator.radio.text_commands import TextCommandHandler
from hazecast_simulator.radio.virtual_port import VirtualPort
from hazecast_simulator.sensor_node import COORDINATOR_ADDRESS, SimulatedNode

# The AP with which the radio starts. With 0 it is factory-fresh, and with 1 or 2 it runs a network.
StartMode: TypeAlias = Literal[0, 1, 2]

POLL_EVERY_S = 0.1
_MAX_NOISE_BYTES = 20
# The settings of a coordinator that has been set up. With this NT, discovery takes one second and not six.
_SET_UP = {"CE": 1, "ID": 0x51A0_0000_0000_0001, "EE": 1, "KY": 1, "NJ": 0, "AR": 6, "NT": 10}


class SimulatedCoordinator:
    """An XBee 3 with a mesh of nodes behind it. A gateway or a `radio` command can open its `port`."""

    def __init__(
        self,
        nodes: Sequence[SimulatedNode],
        mode: StartMode = ESCAPED_MODE,
        *,
        explicit: bool = False,
        baud: int | None = None,
        unjoined: int = 0,
        faults: Collection[FaultName] = (),
        path: Path | None = None,
        clock: Clock = utc_now,
    ) -> None:
        """Create the radio and its port, at `path` if one is given.

        `explicit` sets AO=1. Without `baud`, the host may use any rate. The last `unjoined` nodes wait for
        joining to be opened, as all nodes of a factory-fresh radio do.
        """
        if mode == TRANSPARENT_MODE:
            settings = {}
            unjoined = len(nodes)
        else:
            settings = {**_SET_UP, "AP": mode, "AO": int(explicit)}
        self.registers = AtRegisters(
            f"{COORDINATOR_ADDRESS:016X}", COORDINATOR_NETWORK_ADDRESS, settings=settings
        )
        self.mesh = SimulatedMesh(nodes, self.registers, unjoined)
        self._baud = baud
        self._fault_names = faults
        self._clock = clock
        self._random = random.Random(0)
        self._frame_reader = FrameReader()
        self._frame_handler = FrameHandler(self.registers, self.mesh, self._random)
        self._text_handler = TextCommandHandler(self._execute_text_command)
        self._virtual_port = VirtualPort(path)
        self.port = str(self._virtual_port.path)

    def run(self, stop: threading.Event) -> None:
        """Work until `stop` is set."""
        began_s = time.monotonic()
        while not stop.is_set():
            # Without named faults, the owner may set `mesh.faults` itself.
            if self._fault_names:
                self.mesh.faults = faults_at(self._fault_names, time.monotonic() - began_s)
            if self.mesh.faults.cable_pulled:
                self._virtual_port.unplug()
            else:
                self._virtual_port.plug_in()
            self._send_frames(self._frame_handler.traffic(self._clock()))
            chunk = self._virtual_port.read(POLL_EVERY_S)
            if self._host_has_right_baud():
                self._handle_input(chunk)

    def close(self) -> None:
        """Remove the port."""
        self._virtual_port.close()

    def _api_mode(self) -> ApiMode | None:
        setting = self.registers.values["AP"]
        if setting == PLAIN_MODE:
            return PLAIN_MODE
        if setting == ESCAPED_MODE:
            return ESCAPED_MODE
        return None

    def _host_has_right_baud(self) -> bool:
        return self._baud is None or self._virtual_port.host_uses_baud(self._baud)

    def _handle_input(self, chunk: bytes) -> None:
        mode = self._api_mode()
        if mode is None:
            for line in self._text_handler.respond(chunk, time.monotonic()):
                self._virtual_port.write(line)
            return
        self._frame_reader.mode = mode
        events = self._frame_reader.feed(chunk) if chunk else self._frame_reader.silence()
        for event in events:
            # The reader follows a host that changes its mode, but a real radio does not.
            if isinstance(event, Frame) and self._frame_reader.mode == mode:
                self._send_frames(self._frame_handler.respond(event.body, self._clock()))

    def _execute_text_command(self, command: str, value: bytes) -> AtResult:
        return self._frame_handler.execute_at(command, value, self._clock(), apply=False)

    def _send_frames(self, bodies: Iterable[bytes]) -> None:
        # `bodies` is a generator that carries out the command. The mode is read before that, so that the
        # response to a change of AP goes out in the mode in which the command came.
        mode = self._api_mode()
        for body in bodies:
            if mode is None:
                continue
            data = self._noise() + encode_frame(body, mode)
            if not self._host_has_right_baud():
                data = self._random.randbytes(len(data))
            self._virtual_port.write(data)

    def _noise(self) -> bytes:
        is_noisy = self._random.random() < self.mesh.faults.noise_share
        size_bytes = self._random.randint(1, _MAX_NOISE_BYTES)
        return self._random.randbytes(size_bytes) if is_noisy else b""
