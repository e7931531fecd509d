"""How much time each of a node's samples covers, so that no second counts twice.

A sample covers its report interval. Samples that come faster than that share an interval, so a burst weighs
as much as the time that it took, however many samples it has.
"""

from collections.abc import Sequence
from typing import NamedTuple

# A node gives a sample's age in whole seconds, and a gateway cuts the time to whole seconds too.
_ROUNDING_S = 2.0


class _SharedInterval(NamedTuple):
    """An interval in which several samples came."""

    # This is the position of its last sample.
    last: int
    end_s: float


def seconds_covered(times_s: Sequence[float], intervals_s: Sequence[float]) -> list[float]:
    """Return the seconds that each sample covers. The samples are of one node and quantity, oldest first.

    Intervals are laid end to end. A sample that is less than half an interval early gets the next one
    whole, so that jitter changes no weight. A sample that is earlier still shares the running one. If a pause
    follows, the shared interval lasts into it for as long as its last sample's own interval would.
    """
    covered_s = list(intervals_s)
    covered_until_s = float("-inf")
    # This is the position of the sample that began the running interval.
    first = 0
    shared_by_first: dict[int, _SharedInterval] = {}
    for position, time_s in enumerate(times_s):
        interval_s = intervals_s[position]
        early_s = covered_until_s - time_s
        if early_s <= 0:
            first = position
            covered_until_s = time_s + interval_s
        elif early_s < interval_s / 2 or early_s <= _ROUNDING_S:
            first = position
            covered_until_s += interval_s
        else:
            shared_by_first[first] = _SharedInterval(last=position, end_s=covered_until_s)
    for first, (last, end_s) in shared_by_first.items():
        shared_s = intervals_s[first]
        # The time after the node's last sample may belong to the next hour, or to the node that replaced it.
        if last + 1 < len(times_s):
            reach_s = min(times_s[last] + intervals_s[last], times_s[last + 1])
            shared_s += max(reach_s - end_s, 0)
        count = last - first + 1
        covered_s[first : last + 1] = [shared_s / count] * count
    return covered_s
