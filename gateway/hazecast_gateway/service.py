"""The gateway service: one thread reads the radio into the outbox, another empties it over MQTT."""

import logging
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from hazecast.messages import Status
from hazecast.settings import Settings
from hazecast.times import Clock, utc_now
from hazecast_gateway.arrivals import interpret
from hazecast_gateway.frames import Fault, Frame, FrameReader
from hazecast_gateway.outbox import Outbox
from hazecast_gateway.packets import parse_packet, transmit_frame
from hazecast_gateway.port import Port
from hazecast_gateway.uplink import run_uplink

log = logging.getLogger(__name__)

REOPEN_EVERY_S = 1.0
# This many bytes without one frame mean a wrong setting rather than noise.
UNFRAMED_BYTES = 500


def run_gateway(settings: Settings, serial_path: str, stop: threading.Event, clock: Clock = utc_now) -> None:
    with (
        closing(Outbox(settings.home_file("outbox.db"))) as outbox,
        closing(Port(serial_path, settings.baud)) as port,
        ThreadPoolExecutor(1, "uplink") as threads,
    ):
        log.info(
            "Gateway %s reads %s at %d baud; %d reports wait",
            settings.gateway_id,
            port.path,
            port.baud,
            outbox.waiting,
        )
        receiver = _Receiver(port, outbox, clock)
        uplink = threads.submit(
            run_uplink, settings.broker, settings.gateway_id, outbox, receiver.status, stop
        )
        try:
            while not stop.is_set() and not uplink.done():
                receiver.take(port.read())
                if not port.is_open and not stop.wait(REOPEN_EVERY_S):
                    port.reopen()
        finally:
            stop.set()
        uplink.result()  # if it failed, so does the process


class _Receiver:
    def __init__(self, port: Port, outbox: Outbox, clock: Clock) -> None:
        self._port, self._outbox, self._clock = port, outbox, clock
        self._reader = FrameReader()
        self._counts: Counter[str] = Counter()
        self._unframed_bytes = 0
        self._heard: set[str] = set()

    def take(self, chunk: bytes) -> None:
        """An empty chunk is silence."""
        events = self._reader.feed(chunk) if chunk else self._reader.silence()
        frames = [event for event in events if isinstance(event, Frame)]
        self._counts.update(event.name.lower() for event in events if isinstance(event, Fault))
        self._watch_framing(len(chunk), len(frames))
        now = self._clock()
        arrivals = [interpret(packet, now) for frame in frames if (packet := parse_packet(frame.body))]
        new = self._outbox.put(arrivals) if arrivals else 0
        self._counts.update(reports=new, copies=len(arrivals) - new, other_frames=len(frames) - len(arrivals))
        # Until a frame tells the mode, none has had a byte to escape, and mode 1 is as good a guess as any.
        if answers := [
            transmit_frame(each.answer, self._reader.mode or 1) for each in arrivals if each.answer
        ]:
            self._port.write(b"".join(answers))
        for report, _, _ in arrivals:
            if report.node not in self._heard:
                self._heard.add(report.node)
                log.info("Heard node %s: %s", report.node, report.error or ", ".join(report.values))

    def status(self) -> Status:
        return Status.model_construct(
            online=True,
            sent_at=self._clock(),
            port_open=self._port.is_open,
            api_mode=self._reader.mode,
            outbox_reports=self._outbox.waiting,
            counts=dict(self._counts),
        )

    def _watch_framing(self, size_bytes: int, frames: int) -> None:
        before, self._unframed_bytes = (
            self._unframed_bytes,
            0 if frames else self._unframed_bytes + size_bytes,
        )
        if before < UNFRAMED_BYTES <= self._unframed_bytes:
            log.warning(
                "Bytes but no API frames on %s at %d baud. Check the baud setting, and that AP is 2.",
                *(self._port.path, self._port.baud),
            )
