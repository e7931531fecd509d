"""A coordinator radio behind a serial port."""

import random
import threading
import time
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Literal

from hazecast.times import Clock, utc_now
from hazecast_gateway.xbee.framing import ApiMode, Frame, FrameReader, encode_frame
from hazecast_simulator.faults import FaultName, rehearsed
from hazecast_simulator.radio.at_registers import Device
from hazecast_simulator.radio.frame_handler import Firmware
from hazecast_simulator.radio.topology import Mesh
from hazecast_simulator.radio.virtual_port import Line
from hazecast_simulator.sensor_node import Node

ADDRESS = "0013A20051A00000"
POLL_EVERY_S = 0.1
GUARD_S, COMMAND_MODE_S = 1.0, 10.0
# Discovery takes a second here, and six on a new radio.
_SET_UP = {"CE": 1, "ID": 0x51A0_0000_0000_0001, "EE": 1, "KY": 1, "NJ": 0, "AR": 6, "NT": 10}


class Coordinator:
    def __init__(
        self,
        nodes: Sequence[Node],
        mode: Literal[0, 1, 2] = 2,
        *,
        explicit: bool = False,
        baud: int | None = None,
        unjoined: int = 0,
        rehearse: Collection[FaultName] = (),
        path: Path | None = None,
        clock: Clock = utc_now,
    ) -> None:
        """Mode 0 is a factory-fresh radio. `explicit` is AO=1. Without `baud`, any speed will do."""
        self.device = Device(ADDRESS, 0, " ", **({**_SET_UP, "AP": mode, "AO": explicit} if mode else {}))
        self.mesh = Mesh(nodes, self.device, unjoined if mode else len(nodes))
        self._baud, self._rehearse, self._clock = baud, rehearse, clock
        self._random = random.Random(0)
        self._firmware = Firmware(self.device, self.mesh, self._random)
        self._reader = FrameReader()
        self._typed, self._typed_s, self._commands_until_s = b"", 0.0, 0.0
        self._line = Line(path)
        self.port = str(self._line.path)

    def run(self, stop: threading.Event) -> None:
        began_s = time.monotonic()
        while not stop.is_set():
            if self._rehearse:
                self.mesh.faults = rehearsed(self._rehearse, time.monotonic() - began_s)
            self._line.connect(plugged=not self.mesh.faults.cable_pulled)
            self._send(self._firmware.traffic(self._clock()))
            chunk = self._line.read(POLL_EVERY_S)
            if not self._in_step():
                continue
            if mode := self._mode():
                self._reader.mode = mode
                for event in self._reader.feed(chunk) if chunk else self._reader.silence():
                    if isinstance(event, Frame) and self._reader.mode == mode:
                        self._send(self._firmware.obey(event.body, self._clock()))
            else:
                self._take_text(chunk, time.monotonic())

    def close(self) -> None:
        self._line.close()

    def _mode(self) -> ApiMode | None:
        setting = self.device.values["AP"]
        return 1 if setting == 1 else 2 if setting == 2 else None

    def _in_step(self) -> bool:
        return self._baud is None or self._line.host_is_at(self._baud)

    def _send(self, bodies: Iterable[bytes]) -> None:
        mode = self._mode()  # a reply goes out in the mode that its command came in
        for body in bodies:
            if mode:
                is_noisy = self._random.random() < self.mesh.faults.noise_share
                frame = self._random.randbytes(self._random.randint(1, 20) * is_noisy) + encode_frame(
                    body, mode
                )
                self._line.write(frame if self._in_step() else self._random.randbytes(len(frame)))

    def _take_text(self, chunk: bytes, now_s: float) -> None:
        """In transparent mode only +++ between two pauses, and the commands after it, are for the radio."""
        is_after_pause = now_s - self._typed_s >= GUARD_S
        if chunk:
            self._typed_s = now_s
            self._typed = (
                b"" if is_after_pause and now_s >= self._commands_until_s else self._typed[-200:]
            ) + chunk
        elif (
            is_after_pause
            and self._typed.endswith(b"+++")
            and (self._typed == b"+++" or now_s < self._commands_until_s)
        ):
            self._typed, self._commands_until_s = b"", now_s + COMMAND_MODE_S
            self._line.write(b"OK\r")
        while now_s < self._commands_until_s and b"\r" in self._typed:
            line, _, self._typed = self._typed.partition(b"\r")
            self._commands_until_s = 0 if line == b"ATCN" else now_s + COMMAND_MODE_S
            self._line.write(self._answer(line) + b"\r")

    def _answer(self, line: bytes) -> bytes:
        command, text = line[2:4].decode(errors="replace"), line[4:]
        try:
            value = text if command == "NI" else bytes.fromhex(text.decode().zfill(len(text) + len(text) % 2))
        except ValueError:
            return b"ERROR"
        status, answer = self._firmware.at(command, value, self._clock(), apply=False)
        if status or not line.startswith(b"AT"):
            return b"ERROR"
        return answer if answer and command == "NI" else b"%X" % int.from_bytes(answer) if answer else b"OK"
