"""A simulated sensor node, which keeps each sample until the gateway acknowledges it. It does no I/O."""

import random
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TypeAlias

from hazecast.measurements.quantities import Values, is_possible
from hazecast.payloads.native import ACK_WINDOW, NodeSample, encode_ack, encode_sample
from hazecast.times import HOUR
from hazecast_simulator.data.synthetic_city import HourlyValuesByPlace
from hazecast_simulator.faults import FULL_BATTERY_V

RESEND_AFTER = timedelta(seconds=3)
# The simulated coordinator has this address, and its nodes have those that follow it.
COORDINATOR_ADDRESS = 0x0013A200_51A00000

# The time at which a sample is taken, and its values.
TimedValues: TypeAlias = tuple[datetime, Values]


@dataclass
class _PendingSample:
    sequence: int
    taken_at: datetime
    values: Values
    last_sent_at: datetime | None = None


class SimulatedNode:
    """The firmware of a node that sends `hazecast` payloads, with samples that are given in advance."""

    def __init__(
        self, address: str, interval_s: int, samples: Iterable[TimedValues], name: str = " "
    ) -> None:
        """Make a node. `samples` are in order of time, and may reach into the future."""
        self.address = address
        self.name = name
        self.acknowledged = 0
        self.resend_after = RESEND_AFTER
        self._interval_s = interval_s
        self._boot = random.getrandbits(16)
        self._upcoming = (
            _PendingSample(sequence, taken_at, values) for sequence, (taken_at, values) in enumerate(samples)
        )
        self._next = next(self._upcoming, None)
        # The samples that were taken, oldest first. Each one's key is the acknowledgement that releases it.
        self._unacknowledged: dict[bytes, _PendingSample] = {}

    @property
    def finished(self) -> bool:
        """Whether all of the node's samples have been acknowledged."""
        return self._next is None and not self._unacknowledged

    def is_caught_up(self, now: datetime) -> bool:
        """Say whether every sample that has been taken by now has been acknowledged."""
        return not self._unacknowledged and (self._next is None or self._next.taken_at > now)

    def payloads_due(self, now: datetime, battery_v: float) -> Iterator[bytes]:
        """Yield the payloads of new samples, and of those that have waited too long for an answer."""
        self._take_samples(now, battery_v)
        for sample in self._unacknowledged.values():
            if sample.last_sent_at is None or now - sample.last_sent_at >= self.resend_after:
                sample.last_sent_at = now
                yield self._encode(sample, now)

    def receive(self, data: bytes) -> None:
        """Take a packet from the gateway. Anything but an awaited acknowledgement is ignored."""
        if data in self._unacknowledged:
            del self._unacknowledged[data]
            self.acknowledged += 1

    def _take_samples(self, now: datetime, battery_v: float) -> None:
        while self._next is not None and self._next.taken_at <= now and self._is_in_window(self._next):
            sample = self._next
            if "battery" in sample.values:
                sample.values = sample.values | {"battery": battery_v}
            self._unacknowledged[encode_ack(self._boot, sample.sequence)] = sample
            self._next = next(self._upcoming, None)

    def _is_in_window(self, sample: _PendingSample) -> bool:
        oldest = next(iter(self._unacknowledged.values()), sample)
        return sample.sequence < oldest.sequence + ACK_WINDOW

    def _encode(self, sample: _PendingSample, now: datetime) -> bytes:
        return encode_sample(
            NodeSample(
                boot=self._boot,
                sequence=sample.sequence,
                interval_s=self._interval_s,
                age_s=round((now - sample.taken_at).total_seconds()),
                values=sample.values,
                wants_ack=True,
                simulated=True,
            )
        )


def samples_of(hours: Mapping[datetime, Values], interval_s: int, phase: float) -> Iterator[TimedValues]:
    """Yield samples whose hourly values are exactly `hours`.

    `phase`, from 0 to 1, moves the samples within their intervals, so that nodes do not all report at once.
    """
    interval = timedelta(seconds=interval_s)
    for hour in sorted(hours):
        for slot in range(HOUR // interval):
            values: Values = hours[hour] | {"battery": FULL_BATTERY_V}
            # Precipitation is summed over the hour, so the first sample carries all of it.
            if slot > 0 and "precipitation" in values:
                values["precipitation"] = 0
            # Samples stay a tenth away from their interval's ends, so that none slips into another hour.
            yield hour + interval * (slot + 0.1 + 0.8 * phase), values


def nodes_for(city: HourlyValuesByPlace, interval_s: int = 300) -> list[SimulatedNode]:
    """Return one node for each place, in order, that reports the place's hourly values."""
    nodes = []
    for index, (place, hours) in enumerate(city.items()):
        possible_hours = {hour: _possible_values(values) for hour, values in hours.items()}
        node = SimulatedNode(
            address=f"{COORDINATOR_ADDRESS + 1 + index:016X}",
            interval_s=interval_s,
            samples=samples_of(possible_hours, interval_s, phase=index / len(city)),
            name=place.id.encode("ascii", "replace").decode(),
        )
        nodes.append(node)
    return nodes


def _possible_values(values: Values) -> Values:
    """Leave out the impossible values that a user's history may hold, since no sensor would report them."""
    return {quantity: value for quantity, value in values.items() if is_possible(quantity, value)}
