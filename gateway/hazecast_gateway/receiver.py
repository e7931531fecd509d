"""From the radio into the outbox, and acknowledgements back."""

import logging
import math
from collections import Counter, deque

from hazecast_gateway.clock.timestamps import Timekeeper
from hazecast_gateway.outbox.queue import Outbox, OutboxError
from hazecast_gateway.reports.decode import Arrival, interpret
from hazecast_gateway.reports.reassembly import Piece, Streams
from hazecast_gateway.xbee.api_mode import Radio
from hazecast_gateway.xbee.frame_parser import ModemStatus, OtherFrame, Packet
from hazecast_gateway.xbee.framing import Fault
from hazecast_gateway.xbee.topology import Mesh

log = logging.getLogger(__name__)

# While the disk fails, this many reports wait in memory.
MAX_UNSAVED_REPORTS = 5_000
RETRY_DISK_AFTER_S = 2.0
COMPLAIN_EVERY_S = 60.0


class Receiver:
    def __init__(self, radio: Radio, outbox: Outbox, mesh: Mesh, time: Timekeeper) -> None:
        self._radio, self._outbox, self._mesh, self._time = radio, outbox, mesh, time
        self._streams = Streams()
        self._unsaved: deque[Arrival] = deque()
        self._dropped: Counter[str] = Counter()
        self._retry_at_s = self._complain_at_s = -math.inf
        self._disk_fault: str | None = None
        self._heard: set[str] = set()
        self.counts: Counter[str] = Counter()

    @property
    def dropped_reports(self) -> int:
        return sum(account.dropped for account in self._outbox.accounts.values()) + self._dropped.total()

    @property
    def fault(self) -> str | None:
        if self._outbox.waiting >= self._outbox.limit_reports:
            return "The outbox is full, so each new report drops the oldest. Mend the uplink."
        return self._disk_fault or self._outbox.damage

    def pump(self) -> None:
        events = self._radio.pump()
        now = self._time.now()
        pieces = self._streams.expire(now.uptime_s)
        for index, event in enumerate(events):
            if isinstance(event, Fault):
                self.counts[event.name.lower()] += 1
                continue
            self._mesh.note(event, now.at)
            if isinstance(event, Packet):
                self.counts["packets"] += 1
                # A millisecond apart, so that two equal readings in one chunk stay two.
                pieces += self._streams.feed(event, now.earlier((len(events) - 1 - index) / 1000))
            elif isinstance(event, OtherFrame):
                self.counts["other_frames"] += 1
            elif isinstance(event, ModemStatus):
                log.info("The radio says: %s", event.meaning)
        self._keep(pieces)

    def finish(self) -> None:
        self._retry_at_s = -math.inf
        self._keep(self._streams.expire(math.inf))
        if lost := len(self._unsaved) + self._dropped.total():
            log.error("%d reports could not be written to the outbox, and are lost.", lost)

    def _keep(self, pieces: list[Piece]) -> None:
        arrivals, now = [interpret(piece) for piece in pieces], self._time.now()
        for report in (arrival.report for arrival in arrivals):
            if report.node not in self._heard:
                self._heard.add(report.node)
                log.info(
                    "Heard node %s: %s",
                    report.node,
                    ", ".join(report.values) or "a payload for ingest to decode",
                )
        if now.uptime_s >= self._retry_at_s:
            try:
                self._outbox.note_time(now)
                if arrivals or self._unsaved:
                    self._outbox.put([*self._unsaved, *arrivals], now, self._dropped)
                    self._saved(arrivals)
                arrivals = []
            except OutboxError as error:
                self._disk_fault, self._retry_at_s = str(error)[:500], now.uptime_s + RETRY_DISK_AFTER_S
        # A node that waits for an answer keeps its sample itself.
        self._unsaved += (arrival for arrival in arrivals if not arrival.answer)
        while len(self._unsaved) > MAX_UNSAVED_REPORTS:
            self._dropped[self._unsaved.popleft().report.node] += 1
        if self.fault and now.uptime_s >= self._complain_at_s:
            log.error("%s Reports dropped so far: %d.", self.fault, self.dropped_reports)
            self._complain_at_s = now.uptime_s + COMPLAIN_EVERY_S

    def _saved(self, arrivals: list[Arrival]) -> None:
        if self._disk_fault:
            log.info("The outbox works again")
        self._unsaved, self._dropped, self._disk_fault = deque(), Counter(), None
        if answers := [arrival.answer for arrival in arrivals if arrival.answer]:
            self._radio.transmit(answers)
