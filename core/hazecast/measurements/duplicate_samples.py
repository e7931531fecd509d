"""Telling the copies of a sample from other samples with the same values.

Each gateway dates what it hears by its own clock, so the copies of one sample arrive with different times.
The one with the earliest time counts. That choice does not depend on the order in which they arrive.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hazecast.times import DAY, HOUR

# A boot number has 16 bits, so in time a node draws the same one again.
SAME_BOOT_WITHIN = 7 * DAY
# Without a boot number, copies lie within one report interval, and at most this far apart.
NEARBY = HOUR
# Whether a reading without a boot number is a copy follows from those in this time before it.
LOOK_BACK = 3 * NEARBY
# Two gateways may each be 30 s off the server's clock before they are corrected.
CLOCKS_DIFFER_S = 60

_ASSUMED_INTERVAL_S = 60
# The next sample may come this soon, as a share of the interval, because timers and delays vary.
_SOONEST_NEXT_SAMPLE = 0.9


class SampleArrival(NamedTuple):
    """How one gateway brought a reading."""

    time_s: float
    gateway_id: str
    boot: int | None
    has_sequence: bool
    # This is 0 if it is unknown.
    interval_s: float


class _Earlier(NamedTuple):
    arrival: SampleArrival
    # This is the time since the same gateway brought the same values before.
    repeated_after_s: float


def are_copies(arrivals: Sequence[SampleArrival]) -> Iterator[bool]:
    """Tell for each arrival whether it is a copy of an earlier one.

    They come oldest first, and all have the same node, sequence number and values.
    """
    latest_by_source: dict[tuple[str, int | None], _Earlier] = {}
    for arrival in arrivals:
        repeated_after_s = math.inf
        from_other_gateways = []
        for earlier in latest_by_source.values():
            if _are_of_different_boots(earlier.arrival, arrival):
                continue
            if earlier.arrival.gateway_id == arrival.gateway_id:
                repeated_after_s = min(repeated_after_s, arrival.time_s - earlier.arrival.time_s)
            else:
                from_other_gateways.append(earlier)
        is_resent = _is_resent(arrival, repeated_after_s)
        if is_resent and arrival.boot is not None:
            # It is the same sample, and so no sign that the sequence wraps around.
            repeated_after_s = math.inf
        yield is_resent or any(
            _is_same_sample(earlier, arrival, repeated_after_s) for earlier in from_other_gateways
        )
        latest_by_source[arrival.gateway_id, arrival.boot] = _Earlier(arrival, repeated_after_s)


def _are_of_different_boots(one: SampleArrival, other: SampleArrival) -> bool:
    return one.boot is not None and other.boot is not None and one.boot != other.boot


def _is_resent(arrival: SampleArrival, repeated_after_s: float) -> bool:
    """Tell whether one gateway passed on a numbered sample twice. A later repeat follows a restart."""
    return arrival.has_sequence and repeated_after_s < _SOONEST_NEXT_SAMPLE * _interval_s(arrival)


def _is_same_sample(earlier: _Earlier, later: SampleArrival, repeated_after_s: float) -> bool:
    """Tell whether the arrivals of two gateways are of one sample."""
    apart_s = later.time_s - earlier.arrival.time_s
    if later.boot is not None and earlier.arrival.boot is not None:
        within_s = SAME_BOOT_WITHIN.total_seconds()
    elif later.has_sequence:
        within_s = max(_interval_s(later), CLOCKS_DIFFER_S)
    else:
        within_s = _SOONEST_NEXT_SAMPLE * _interval_s(later)
    # Where the node itself repeats a value, as in steady rain, an arrival belongs to the nearest sample.
    # With a boot number that happens when a short sequence wraps around.
    halfway_s = min(repeated_after_s, earlier.repeated_after_s) / 2
    is_nearest = apart_s < halfway_s
    if apart_s == halfway_s:
        is_nearest = earlier.arrival.gateway_id < later.gateway_id
    return apart_s < within_s and is_nearest


def _interval_s(arrival: SampleArrival) -> float:
    return min(arrival.interval_s or _ASSUMED_INTERVAL_S, NEARBY.total_seconds())
