"""How long each value of a series stands for, told from the steps between its stamps.

A logger's step may change within a file, and may differ between its quantities. Within one hour a series has
one interval, since an hourly mean is taken at one resolution.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import groupby, islice, pairwise
from statistics import median_low

from hazecast.times import DAY, HOUR, MINUTE

# This many equal steps in a row are a logger's setting. Fewer may be gaps.
RUN_STEPS = 6
# A run of longer steps than the series usually has must also last this long, as gaps can repeat.
_COARSER_RUN = 6 * HOUR
# Enough rows to tell the interval by.
_SAMPLED_ROWS = 5_000


def steps_of(times: Iterable[datetime]) -> list[timedelta]:
    return [later - earlier for earlier, later in pairwise(sorted(set(times)))]


def is_daily(times: Iterable[datetime]) -> bool:
    """Mostly whole days, give or take a change of the clocks, and hardly ever under half a day."""
    steps = steps_of(islice(times, _SAMPLED_ROWS))
    if not steps or sum(step < DAY / 2 for step in steps) > len(steps) / 10:
        return False
    days = sum(step >= 23 * HOUR and (step + HOUR) % DAY <= 2 * HOUR for step in steps)
    return days >= len(steps) / 2 or (len(steps) > 1 and abs(median_low(steps) - DAY) <= 4 * HOUR)


def usual_interval(times: Iterable[datetime]) -> timedelta | None:
    """The shortest common step, if there is any, and at most an hour."""
    steps = Counter(steps_of(islice(times, _SAMPLED_ROWS)))
    if not steps:
        return None
    if any(step % MINUTE for step in steps):  # a sensor that reports when it is ready
        return max(min(median_low(steps.elements()), HOUR), timedelta(seconds=1))
    common = [step for step, count in steps.items() if count >= steps.total() / 10]
    return min(*(common or steps), HOUR)


def is_near(one: timedelta, other: timedelta) -> bool:
    return abs(one - other) <= other / 10


def own_pace(times: Sequence[datetime]) -> timedelta | None:
    """The step that these times keep to. Without one they are what is left of a finer series."""
    usual, steps = usual_interval(times), steps_of(times)
    if usual is None or len(steps) < 3:
        return None
    return usual if sum(is_near(step, usual) for step in steps) >= len(steps) / 2 else None


def by_runs(times: Sequence[datetime], hours: Sequence[int]) -> list[timedelta] | None:
    """An interval for each time, or None if there is no run. `hours` numbers the hour each counts for."""
    hour_of = dict(zip(times, hours, strict=True))
    ordered = sorted(hour_of)
    found = _hours_in_runs(ordered, hour_of)
    if not found:
        return None
    current = found[min(found)]
    covered = set(found)
    for in_runs, group in groupby(ordered, lambda time: hour_of[time] in covered):
        stretch = list(group)
        between = current if in_runs else _finer(current, stretch)
        for hour, times_of_hour in groupby(stretch, hour_of.__getitem__):
            current, own = found.get(hour, current), list(times_of_hour)
            interval = current if in_runs else between
            found[hour] = _finer(interval, own) if len(own) * interval > 1.5 * HOUR else interval
    return [found[hour] for hour in hours]


def _hours_in_runs(ordered: Sequence[datetime], hour_of: Mapping[datetime, int]) -> dict[int, timedelta]:
    usual = usual_interval(ordered) or HOUR
    found: dict[int, timedelta] = {}
    edges: dict[int, timedelta] = {}
    at = 0
    for step, run in groupby(steps_of(ordered)):
        count = len(list(run))
        lasts = count >= RUN_STEPS and (step <= usual or count * step >= _COARSER_RUN)
        if lasts and step <= HOUR and not step % MINUTE:
            for hour in range(hour_of[ordered[at + 1]], hour_of[ordered[at + count - 1]] + 1):
                found[hour] = min(step, found.get(hour, HOUR))
            # Two runs share the stamp between them. Alone in its hour, it is of the coarser.
            for hour in (hour_of[ordered[at]], hour_of[ordered[at + count]]):
                edges[hour] = max(step, edges.get(hour, step))
        at += count
    return edges | found


def _finer(interval: timedelta, times: Sequence[datetime]) -> timedelta:
    """The interval, unless these times clearly come faster."""
    own = usual_interval(times) if len(times) > 2 else None
    return own if own and own < interval and not is_near(own, interval) else interval


def reconciled(times: Sequence[datetime], inferred: timedelta | None, known: timedelta) -> timedelta:
    """`known` is the interval that the series has nearby. A few rows between its stamps are corrections."""
    steps = steps_of(times)
    if inferred is None or is_near(inferred, known):
        return known
    is_hourly = HOUR in steps and not any(step % HOUR for step in steps)
    is_series = len(steps) >= RUN_STEPS and median_low(steps) <= HOUR
    return inferred if is_hourly or is_series else min(inferred, known)
