"""Telling from the times of samples how long each of them stands for.

- `inferred_live_interval_s` is for a radio node whose payloads carry no interval.
- `uneven_logger_interval_s` is for one hour of an imported series whose samples keep no fixed pace.
"""

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from statistics import median

# A longer gap between live samples is an outage. The limit leaves an hourly node five minutes to be late.
_LONGEST_LIVE_INTERVAL_S = 3900
# A gap is also an outage unless there are this many gaps of at least its length.
_MIN_RECURRENCES = 3
# Gaps within this factor of each other are one interval with jitter.
_JITTER_FACTOR = 1.5

# Fewer samples in an hour do not show whether a logger keeps a pace.
UNEVEN_MIN_SAMPLES = 5
# A gap is off the pace if it is further than this share of an interval from a whole number of intervals.
_PACE_TOLERANCE = 0.1
# A logger that keeps no pace has not failed during a gap of up to this many of its usual intervals.
_UNEVEN_MAX_GAP_INTERVALS = 3


def inferred_live_interval_s(times: Sequence[datetime]) -> float | None:
    """Infer a radio node's interval from the times of its samples, oldest first, or return None.

    The interval is the gap in which most of the time is spent. A sensor that sends bursts of frames thus
    counts by the pause between its bursts, and not by the short gaps within them.
    """
    gaps_s = [gap_s for gap_s in _gaps_s(times) if 0 < gap_s <= _LONGEST_LIVE_INTERVAL_S]
    if not gaps_s:
        return None
    longest_first = sorted(gaps_s, reverse=True)
    outages = min(_MIN_RECURRENCES, len(longest_first)) - 1
    usual_s = _gap_at_half_the_time(longest_first[outages:])
    return median(gap_s for gap_s in gaps_s if usual_s / _JITTER_FACTOR <= gap_s <= usual_s * _JITTER_FACTOR)


def uneven_logger_interval_s(times: Sequence[datetime], usual_s: float) -> float | None:
    """Return how long each sample stands for if the samples keep no fixed pace, or else None.

    With a fixed pace, a long gap means that samples were missed. Without one, none can be missed, so the
    samples cover the time between them. `usual_s` is the interval that the whole series was given.
    """
    if len(times) < UNEVEN_MIN_SAMPLES:
        return None
    gaps_in_intervals = [gap_s / usual_s for gap_s in _gaps_s(sorted(times))]
    off_pace = [gap for gap in gaps_in_intervals if abs(gap - round(gap)) > _PACE_TOLERANCE]
    if len(off_pace) <= len(gaps_in_intervals) / 2:
        return None
    # The last sample has no gap after it, and covers one usual interval.
    covered_intervals = 1 + sum(min(gap, _UNEVEN_MAX_GAP_INTERVALS) for gap in gaps_in_intervals)
    return usual_s * max(covered_intervals / len(times), 1)


def _gaps_s(times: Sequence[datetime]) -> list[float]:
    return [(later - earlier).total_seconds() for earlier, later in pairwise(times)]


def _gap_at_half_the_time(longest_first: Sequence[float]) -> float:
    """Return the gap at which the gaps, added up from the longest, reach half of their total."""
    half_s = sum(longest_first) / 2
    covered_s = 0.0
    for gap_s in longest_first[:-1]:
        covered_s += gap_s
        if covered_s >= half_s:
            return gap_s
    return longest_first[-1]
