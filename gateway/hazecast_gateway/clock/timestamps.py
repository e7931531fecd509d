"""The time of a report, on a machine whose clock may be wrong.

A Raspberry Pi has no clock that runs while it is off, but its uptime is right from the start. So until the
server has confirmed the time, a report carries its uptime, and gets its final time when it is first sent.
"""

import logging
import math
import secrets
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from hazecast.health.gateway import MAX_CLOCK_SKEW_S
from hazecast.protocol.mqtt_messages import ClockCheck, ClockSource
from hazecast.times import LATEST, Clock

log = logging.getLogger(__name__)

# No gateway ran before this, so a clock that shows an earlier time was never set.
UNSET_BEFORE = datetime(2026, 1, 1, tzinfo=UTC)
# When the clock jumps by more than this against the uptime, it has been set.
CLOCK_STEP_S = 2.0
# An answer that takes longer than this says too little about the server's time.
MAX_ROUND_TRIP_S = 5.0
# If the two clocks agreed and ours was not set since, it is the server's that jumped. Ours holds this long.
OWN_CLOCK_HOLDS_S = 3600.0

_BOOT_ID_FILE = Path("/proc/sys/kernel/random/boot_id")


class GatewayTime(NamedTuple):
    """One moment, by both the gateway's clock and its uptime."""

    at: datetime
    uptime_s: float
    # Whether the server has confirmed or corrected the clock. If not, `at` may still be changed.
    confirmed: bool

    @property
    def boot_time_s(self) -> float:
        """When the machine started, in seconds since 1970."""
        return self.at.timestamp() - self.uptime_s

    def earlier(self, seconds: float) -> "GatewayTime":
        """Return the moment that lies some seconds before this one."""
        return GatewayTime(self.at - timedelta(seconds=seconds), self.uptime_s - seconds, self.confirmed)


def uptime_s() -> float:
    """Return the machine's uptime. Linux's boot time counts a suspend, which the monotonic clock does not."""
    if hasattr(time, "CLOCK_BOOTTIME"):
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    return time.monotonic()


def boot_id() -> str:
    """Return an id under which uptimes can be compared. Outside Linux, each process counts as a boot."""
    if _BOOT_ID_FILE.exists():
        return _BOOT_ID_FILE.read_text().strip()
    return secrets.token_hex(16)


def is_set(moment: datetime) -> bool:
    """Say whether a time can have come from a clock that was set."""
    return UNSET_BEFORE <= moment < LATEST


class Timekeeper:
    """The gateway's clock, corrected by the server's. It is safe to share between threads.

    Each status message carries the gateway's time (`start_check`), and ingest answers with its own
    (`finish_check`).
    """

    def __init__(self, clock: Clock, uptime: Callable[[], float] = uptime_s) -> None:
        self._clock = clock
        self._uptime = uptime
        self._lock = threading.Lock()
        self._boot_time_s = clock().timestamp() - uptime()
        self._is_confirmed = False
        # What is added to the gateway's clock to get the server's time.
        self._correction_s = 0.0
        # The uptime at which the server last agreed with the uncorrected clock.
        self._agreed_at_s = -math.inf
        # The uptime at which each recent check began, by the time that was sent in it.
        self._open_checks: dict[datetime, float] = {}

    def now(self) -> GatewayTime:
        """Return the present moment, by the best time that is known."""
        with self._lock:
            own_time, uptime_s = self._read_clocks()
            corrected_time = own_time + timedelta(seconds=self._correction_s)
            return GatewayTime(corrected_time, uptime_s, self._is_confirmed)

    @property
    def source(self) -> ClockSource:
        """Whose time the reports get."""
        if not is_set(self.now().at):
            return "unset"
        return "server" if self._correction_s else "own"

    def start_check(self) -> datetime:
        """Return the uncorrected time to put in a status message, which the server's answer repeats."""
        with self._lock:
            own_time, uptime_s = self._read_clocks()
            self._open_checks = {
                sent_at: began_s
                for sent_at, began_s in self._open_checks.items()
                if uptime_s - began_s <= MAX_ROUND_TRIP_S
            }
            self._open_checks[own_time] = uptime_s
            return own_time

    def finish_check(self, answer: ClockCheck) -> None:
        """Confirm or correct the clock by the server's answer, if that is to a recent check of ours."""
        with self._lock:
            began_s = self._open_checks.get(answer.sent_at)
            if began_s is None or not is_set(answer.received_at):
                return
            round_trip_s = self._uptime() - began_s
            if round_trip_s > MAX_ROUND_TRIP_S:
                return
            behind_s = (answer.received_at - answer.sent_at).total_seconds() - round_trip_s / 2
            if abs(behind_s) <= MAX_CLOCK_SKEW_S:
                self._agreed_at_s = began_s
            elif began_s - self._agreed_at_s < OWN_CLOCK_HOLDS_S:
                return
            if abs(behind_s - self._correction_s) > MAX_CLOCK_SKEW_S:
                log.warning("This clock is %+.0f s off the server's, whose time the reports get.", -behind_s)
                self._correction_s = behind_s
            self._is_confirmed = True

    def _read_clocks(self) -> tuple[datetime, float]:
        """Return the uncorrected time and the uptime. If the clock was set, forget what the server said."""
        own_time = self._clock()
        uptime_s = self._uptime()
        boot_time_s = own_time.timestamp() - uptime_s
        step_s = boot_time_s - self._boot_time_s
        self._boot_time_s = boot_time_s
        if abs(step_s) > CLOCK_STEP_S:
            log.warning("The clock was set, by %+.0f s. Waiting reports get their true time.", step_s)
            self._is_confirmed = False
            self._correction_s = 0.0
            self._agreed_at_s = -math.inf
            self._open_checks = {}
        return own_time, uptime_s
