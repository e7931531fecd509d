"""The time of a report, on a machine whose clock may be wrong.

A Raspberry Pi has no clock that runs while it is off. Its uptime is right from the start, though. So until
the server has confirmed the time, a report carries its uptime, and gets its time when it is first sent.
"""

import logging
import secrets
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal, NamedTuple

from hazecast.health.gateway import MAX_CLOCK_SKEW_S
from hazecast.protocol.mqtt_messages import ClockCheck
from hazecast.times import LATEST, Clock

log = logging.getLogger(__name__)

# No gateway ran before this, so an earlier clock was never set.
UNSET_BEFORE = datetime(2026, 1, 1, tzinfo=UTC)
# A jump of the clock against the uptime that is this large means that it was set.
STEP_S = 2.0
# A slower answer says too little about the server's time.
MAX_ROUND_TRIP_S = 5.0


class Stamp(NamedTuple):
    at: datetime
    uptime_s: float
    confirmed: bool

    @property
    def boot_time_s(self) -> float:
        """When the machine started, in seconds since 1970."""
        return self.at.timestamp() - self.uptime_s

    def earlier(self, seconds: float) -> "Stamp":
        return Stamp(self.at - timedelta(seconds=seconds), self.uptime_s - seconds, self.confirmed)


def uptime_s() -> float:
    """Unlike the monotonic clock, Linux's boot time counts a suspend."""
    return time.clock_gettime(time.CLOCK_BOOTTIME) if hasattr(time, "CLOCK_BOOTTIME") else time.monotonic()


def boot_id() -> str:
    """Uptimes can be compared under one id. Outside Linux, each process counts as a boot."""
    path = Path("/proc/sys/kernel/random/boot_id")
    return path.read_text().strip() if path.exists() else secrets.token_hex(16)


def is_set(moment: datetime) -> bool:
    return UNSET_BEFORE <= moment < LATEST


class Timekeeper:
    """Safe to share between threads."""

    def __init__(self, clock: Clock, uptime: Callable[[], float] = uptime_s) -> None:
        self.own_clock, self._uptime = clock, uptime
        self._turn = threading.Lock()
        self._boot_time_s = clock().timestamp() - uptime()
        self._correction_s: float | None = None
        # The uptime of each recent question, by the time in it.
        self._asked: dict[datetime, float] = {}

    def now(self) -> Stamp:
        with self._turn:
            at, uptime = self.own_clock(), self._uptime()
            boot_time_s = at.timestamp() - uptime
            if abs(step_s := boot_time_s - self._boot_time_s) > STEP_S:
                log.warning("The clock was set, by %+.0f s. Waiting reports get their true time.", step_s)
                self._correction_s, self._asked = None, {}
            self._boot_time_s, correction_s = boot_time_s, self._correction_s
        return Stamp(at + timedelta(seconds=correction_s or 0), uptime, correction_s is not None)

    @property
    def source(self) -> Literal["own", "server", "unset"]:
        return "unset" if not is_set(self.now().at) else "server" if self._correction_s else "own"

    def ask(self) -> datetime:
        """The time to put in a status, which the server's answer repeats."""
        self.now()
        with self._turn:
            at, uptime = self.own_clock(), self._uptime()
            recent = {time: then for time, then in self._asked.items() if uptime - then <= MAX_ROUND_TRIP_S}
            self._asked = recent | {at: uptime}
            return at

    def hear(self, check: ClockCheck) -> None:
        with self._turn:
            if check.sent_at not in self._asked or not is_set(check.received_at):
                return
            round_trip_s = self._uptime() - self._asked[check.sent_at]
            behind_s = (check.received_at - check.sent_at).total_seconds() - round_trip_s / 2
            if round_trip_s > MAX_ROUND_TRIP_S:
                return
            if abs(behind_s - (self._correction_s or 0)) > MAX_CLOCK_SKEW_S:
                log.warning("This clock is %+.0f s off the server's, whose time the reports get.", -behind_s)
                self._correction_s = behind_s
            self._correction_s = self._correction_s or 0.0
