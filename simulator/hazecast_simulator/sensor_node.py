"""A node's firmware logic: take samples, and keep each until the gateway acknowledges it. No I/O."""

import random
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from hazecast.measurements.quantities import Values, is_possible
from hazecast.payloads.native import ACK_WINDOW, NodeSample, encode_ack, encode_sample
from hazecast.times import HOUR
from hazecast_simulator.data.synthetic_city import City
from hazecast_simulator.faults import FULL_BATTERY_V

RESEND_AFTER = timedelta(seconds=3)


@dataclass
class _Kept:
    sequence: int
    taken_at: datetime
    values: Values
    sent_at: datetime | None = None


class Node:
    def __init__(
        self, address: str, interval_s: int, samples: Iterable[tuple[datetime, Values]], name: str = " "
    ) -> None:
        """`samples` is in order of time, and may reach into the future."""
        self.address, self.name = address, name
        self._interval_s = interval_s
        self._boot = random.getrandbits(16)
        self._upcoming = (_Kept(sequence, *sample) for sequence, sample in enumerate(samples))
        self._next = next(self._upcoming, None)
        # By the acknowledgement that will release each.
        self._kept: dict[bytes, _Kept] = {}
        self.acknowledged = 0

    @property
    def finished(self) -> bool:
        return self._next is None and not self._kept

    def is_caught_up(self, now: datetime) -> bool:
        return not self._kept and (self._next is None or self._next.taken_at > now)

    def has_due(self, now: datetime) -> bool:
        return not self.is_caught_up(now)

    def payloads_due(self, now: datetime, battery_v: float) -> Iterator[bytes]:
        while self._next and self._next.taken_at <= now and self._next.sequence < self._oldest() + ACK_WINDOW:
            if "battery" in self._next.values:
                self._next.values = self._next.values | {"battery": battery_v}
            self._kept[encode_ack(self._boot, self._next.sequence)] = self._next
            self._next = next(self._upcoming, None)
        for kept in self._kept.values():
            if kept.sent_at is None or now - kept.sent_at >= RESEND_AFTER:
                kept.sent_at = now
                age_s = round((now - kept.taken_at).total_seconds())
                yield encode_sample(
                    NodeSample(
                        self._boot,
                        kept.sequence,
                        self._interval_s,
                        age_s,
                        kept.values,
                        wants_ack=True,
                        simulated=True,
                    )
                )

    def receive(self, data: bytes) -> None:
        if self._kept.pop(data, None):
            self.acknowledged += 1

    def _oldest(self) -> float:
        return next((kept.sequence for kept in self._kept.values()), float("inf"))


def samples_of(
    hours: Mapping[datetime, Values], interval_s: int, phase: float
) -> Iterator[tuple[datetime, Values]]:
    """Samples whose hourly values are exactly `hours`. `phase`, from 0 to 1, keeps nodes out of step."""
    interval = timedelta(seconds=interval_s)
    for hour in sorted(hours):
        for slot in range(HOUR // interval):
            values: Values = hours[hour] | {"battery": FULL_BATTERY_V}
            if slot and "precipitation" in values:  # it is summed, so the first sample carries it all
                values["precipitation"] = 0
            yield hour + interval * (slot + 0.1 + 0.8 * phase), values


def nodes_for(city: City, interval_s: int = 300) -> list[Node]:
    """One node for each station, in order. No sensor reports an impossible value, so those are left out."""
    nodes = []
    for index, (place, hours) in enumerate(city.items()):
        possible = {
            hour: dict(item for item in values.items() if is_possible(*item))
            for hour, values in hours.items()
        }
        samples = samples_of(possible, interval_s, index / len(city))
        name = place.id.encode("ascii", "replace").decode()
        nodes.append(Node(f"0013A200{0x51A00001 + index:08X}", interval_s, samples, name))
    return nodes
