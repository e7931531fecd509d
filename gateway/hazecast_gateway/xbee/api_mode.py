"""A radio in API mode. One thread pumps its frames, and any other may ask it things meanwhile."""

import itertools
import logging
import queue
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from hazecast.errors import HazecastError
from hazecast_gateway.xbee.frame_builder import at_frame, transmit_frame
from hazecast_gateway.xbee.frame_parser import AtReply, Event, Packet, parse_frame
from hazecast_gateway.xbee.framing import ApiMode, Fault, FrameReader
from hazecast_gateway.xbee.serial_port import SILENCE_S, Port

log = logging.getLogger(__name__)

LOCAL_TIMEOUT_S = 2.0
# A radio tries a unicast three times, for 1.6 s each, after finding the address and the route.
REMOTE_TIMEOUT_S = 10.0
# This many bytes without one frame mean a wrong setting rather than noise.
UNFRAMED_BYTES = 500
UNKNOWN_COMMAND, NOT_REACHED = 2, 4
_MAX_UNREAD_EVENTS = 10_000
_REFUSALS = {
    1: "it reports an error",
    UNKNOWN_COMMAND: "it has no such command",
    3: "the value is not allowed",
}


class AtError(HazecastError):
    def __init__(self, message: str, status: int | None = None) -> None:
        """The status is None if nothing answered."""
        super().__init__(message)
        self.status = status

    @classmethod
    def refused(cls, command: str, status: int) -> "AtError":
        reason = _REFUSALS.get(status, f"status {status:02X}")
        return cls(f"The radio refused {command}: {reason}. Check it in the radio's user guide.", status)


class Listener:
    def __init__(self, radio: "Radio") -> None:
        self._radio = radio
        self.events: queue.Queue[Event] = queue.Queue(_MAX_UNREAD_EVENTS)

    def during(self, seconds: float) -> Iterator[Event | None]:
        """Events as they come, and None at each pause."""
        until_s = time.monotonic() + seconds
        while (left_s := until_s - time.monotonic()) > 0:
            try:
                yield self.events.get(timeout=min(left_s, 0.25))
            except queue.Empty:
                if self._radio.closed.is_set():
                    raise AtError("The radio's port was closed. Try again.") from None
                yield None


class Radio:
    def __init__(self, port: Port) -> None:
        self.port = port
        self.closed = threading.Event()
        self.last_frame_s = self._last_byte_s = time.monotonic()
        self._reader = FrameReader()
        self._listeners: tuple[Listener, ...] = ()
        self._turn = threading.Lock()
        self._frame_ids = itertools.cycle(range(1, 256))
        self._unframed_bytes = 0

    @property
    def mode(self) -> ApiMode | None:
        return self._reader.mode

    def pump(self) -> list[Event | Fault]:
        """What arrives within the port's time-out."""
        chunk, now_s = self.port.read(), time.monotonic()
        if chunk:
            self._last_byte_s = now_s
        elif now_s - self._last_byte_s < SILENCE_S:
            return []
        found = self._reader.feed(chunk) if chunk else self._reader.silence()
        events = [each if isinstance(each, Fault) else parse_frame(each.body) for each in found]
        frames = [event for event in events if not isinstance(event, Fault)]
        for listener, event in itertools.product(self._listeners, frames):
            with suppress(queue.Full):
                listener.events.put_nowait(event)
        before, self._unframed_bytes = (
            self._unframed_bytes,
            0 if frames else self._unframed_bytes + len(chunk),
        )
        if frames:
            self.last_frame_s = now_s
        elif before < UNFRAMED_BYTES <= self._unframed_bytes:
            log.warning(
                "Bytes but no API frames on %s at %d baud. Stop the gateway and run `hazecast radio probe`.",
                *(self.port.path, self.port.baud),
            )
        return events

    @contextmanager
    def pumped(self) -> Iterator["Radio"]:
        """For a program that has no reading thread of its own."""

        def pump() -> None:
            try:
                while self.port.is_open and not self.closed.is_set():
                    self.pump()
            finally:
                self.closed.set()

        with ThreadPoolExecutor(1, "radio") as threads:
            pumping = threads.submit(pump)
            try:
                yield self
            finally:
                self.closed.set()
                self.port.interrupt()
                pumping.result()

    @contextmanager
    def listening(self) -> Iterator[Listener]:
        listener = Listener(self)
        with self._turn:
            self._listeners += (listener,)
        try:
            yield listener
        finally:
            with self._turn:
                self._listeners = tuple(each for each in self._listeners if each is not listener)

    def transmit(self, packets: list[Packet]) -> None:
        # Until a frame tells the mode, none has had a byte to escape, and mode 1 is as good a guess as any.
        self._write(b"".join(transmit_frame(packet, self.mode or 1) for packet in packets))

    def learn_mode(self, timeout_s: float = LOCAL_TIMEOUT_S) -> ApiMode:
        """The question is one that reads the same in both modes."""
        self._reader.mode = None
        self._reader.mode = 2 if self.at("AP", timeout_s=timeout_s).endswith(b"\x02") else 1
        return self._reader.mode

    def send_at(
        self, command: str, value: bytes = b"", address: str | None = None, *, queued: bool = False
    ) -> int:
        """Returns the frame id, which the replies carry."""
        if self.mode is None and (command, value, address) != ("AP", b"", None):
            self.learn_mode()
        while True:
            frame_id = next(self._frame_ids)
            frames = {
                mode: at_frame(frame_id, command, value, mode, address, queued=queued) for mode in _MODES
            }
            if (mode := self.mode) or frames[1] == frames[2]:
                self._write(frames[mode or 1])
                return frame_id

    def at(
        self,
        command: str,
        value: bytes = b"",
        address: str | None = None,
        *,
        queued: bool = False,
        timeout_s: float | None = None,
    ) -> bytes:
        with self.listening() as listener:
            frame_id = self.send_at(command, value, address, queued=queued)
            for event in listener.during(timeout_s or (REMOTE_TIMEOUT_S if address else LOCAL_TIMEOUT_S)):
                if isinstance(event, AtReply) and (event.frame_id, event.command) == (frame_id, command):
                    if event.status == NOT_REACHED:
                        break
                    if event.status:
                        raise AtError.refused(command, event.status)
                    return event.value
        if address:
            raise AtError(
                f"Node {address} did not answer. "
                "It may be asleep, without power, out of range or not joined; "
                "`hazecast radio scan` lists those that answer.",
                NOT_REACHED,
            )
        raise AtError(
            f"The radio on {self.port.path} did not answer {command} at {self.port.baud} baud. "
            "Check its power and cable; `hazecast radio probe` on the port finds its settings."
        )

    def _write(self, data: bytes) -> None:
        with self._turn:
            self.port.write(data)


_MODES: tuple[ApiMode, ...] = (1, 2)
