"""The checks on series of hourly values. No I/O. docs/quality.md gives the reasons for their limits.

Every check reads the values as they were before any check, and at most REACH_HOURS to either side. So a
verdict does not depend on the order in which data arrives, and it is known how late it can be reached.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hazecast.measurements.flags import REACH_HOURS, SERIES_FLAGS, Flag
from hazecast.measurements.quantities import POLLUTANTS

Array: TypeAlias = NDArray[Any]

MIN_NEIGHBOURS = 2

# In the order of POLLUTANTS. Below this a concentration is clean air, where rounding repeats a value and
# ratios mean little.
_FLOOR = np.array([15, 25, 10, 15, 0.6, 15])
# Equal hours that make a stuck instrument. CO is published to one decimal, so it repeats for longer.
_STUCK_HOURS = {True: np.array([8, 8, 10, 8, 20, 8]), False: np.array([4, 4, 6, 6, 8, 6])}
# In clean air, SO2, CO and O3 may rest at their detection limit for days.
_STUCK_WHEN_CLEAN = np.array([True, True, False, True, False, False])
# From here up, equal hours may be the top of an instrument's range, which a real episode reaches.
_CEILING_FLOORS = 20
_SPIKE_TIMES = {True: 3.5, False: 3.0}
_SPIKE_FLOORS = 5
_APART_TIMES, _APART_HOURS = {True: 2.5, False: 3.0}, 3
_FLAT_HOURS = 12
_TENFOLD_TIMES, _TENFOLD_HOURS = 5.0, 6
# Smoke raises both kinds of particles too, but does not hold them near ten times the neighbours' for long.
_PAIR_MAX_TIMES, _PAIR_HOURS = 20.0, 12
# Smoke, dust and plumes raise several of these at once. Ozone has no companion.
_COMPANIONS = np.array(
    [
        [0, 1, 1, 1, 1, 0],
        [1, 0, 1, 1, 1, 0],
        [1, 1, 0, 1, 1, 0],
        [1, 1, 1, 0, 1, 0],
        [1, 1, 1, 1, 0, 0],
        [0] * 6,
    ]
)
_PM25, _PM10 = POLLUTANTS.index("pm25"), POLLUTANTS.index("pm10")
_IS_PARTICLES = np.isin(POLLUTANTS, ("pm25", "pm10"))


class Verdicts(NamedTuple):
    """Each is [hour, pollutant]."""

    # 1 + the position in SERIES_FLAGS, or 0.
    flag: Array
    invalid: Array
    known_after_hours: Array


def judge_station(values: Array, is_reference: Array, neighbours: Array) -> Verdicts:
    """`values` and `is_reference` are [hour, pollutant], and `neighbours` is [station, hour, pollutant]."""
    verdicts = Verdicts(
        np.zeros(values.shape, np.int8), np.zeros(values.shape, bool), np.zeros(values.shape, int)
    )

    def by_grade(limits: dict[bool, Any]) -> Array:
        return np.asarray(np.where(is_reference, limits[True], limits[False]))

    def apply(flag: Flag, where: Array, invalid: Array | bool, later_hours: Array | int = 0) -> None:
        """An invalidating flag wins over a doubt, and among those the one that was known first."""
        sooner = ~verdicts.invalid | (later_hours < verdicts.known_after_hours)
        wins = where & np.where(invalid, sooner, verdicts.flag == 0)
        np.copyto(verdicts.flag, SERIES_FLAGS.index(flag) + 1, where=wins)
        np.copyto(verdicts.invalid, invalid, where=wins)
        np.copyto(verdicts.known_after_hours, later_hours, where=wins)

    length, position = _runs(values == _shifted(values, 1))
    needed = np.where(
        values >= _FLOOR, by_grade(_STUCK_HOURS), np.where(_STUCK_WHEN_CLEAN, REACH_HOURS, np.inf)
    )
    is_stuck, has_witness = length >= needed, np.asarray((~np.isnan(neighbours)).any(axis=0))
    if (is_high := is_stuck & (values >= _CEILING_FLOORS * _FLOOR)).any():
        is_stuck &= ~(is_high & _is_shared(values, neighbours))
        is_refuted = has_witness & ~(neighbours > values / 2).any(axis=0)
        needed = np.where(is_high & ~is_refuted, REACH_HOURS, needed)
    later_hours = np.maximum(np.where(is_stuck, needed, 0).astype(int) - 1 - position, 0)
    apply("stuck", is_stuck, length >= needed, later_hours)

    # Where no neighbour can say that the air was otherwise, it may have been a plume.
    apply("spike", _spikes(values, neighbours, by_grade(_SPIKE_TIMES)), has_witness, 1)

    # Two reference instruments may disagree, and the authority publishes both. One sensor cannot.
    above = np.zeros(values.shape, bool)
    above[:, [_PM25, _PM10]] = (values[:, _PM25] > 1.5 * values[:, _PM10] + 2 * _FLOOR[_PM25])[:, None]
    apply("pm25_above_pm10", above, ~is_reference)

    if len(neighbours) >= MIN_NEIGHBOURS:
        lowest, middle, highest = _spread(neighbours)
        times = by_grade(_APART_TIMES)
        high, low = values > times * highest + _FLOOR, values * times + _FLOOR < lowest
        # In cleaner air too, if it is far enough below them all.
        low |= values * 2 * times + _FLOOR / 20 < lowest
        # Flat for half a day, where that is too clean to be called stuck, while they move.
        is_flat = (position >= _FLAT_HOURS - 1) & (_recent_range(middle) > _FLOOR / 2)
        apply("neighbours", is_flat, False)
        ratio = (np.maximum(values, 0) + _FLOOR / 5) / (np.maximum(middle, 0) + _FLOOR / 5)
        for apart, excess in ((high, ratio), (low, 1 / ratio)):
            alone = _any_companion(~np.isnan(excess)) & ~_any_companion(excess > 2)
            far = apart & alone & (excess > _TENFOLD_TIMES)
            pair = _steady_pair(apart, excess)
            for holds, hours in ((far, _TENFOLD_HOURS), (pair, _PAIR_HOURS)):
                if holds.any():
                    length, position = _runs(holds & _shifted(holds, 1, False))
                    apply("tenfold", length >= hours, True, np.maximum(hours - 1 - position, 0))
            # It may be a fire next door, so the value stays.
            apply("neighbours", _runs(apart & _shifted(apart, 1, False))[0] >= _APART_HOURS, False)
    return verdicts


def _is_shared(values: Array, neighbours: Array) -> Array:
    """A neighbour rests at the same value, or is about as high and moves, which a frozen feed does not."""
    moves = neighbours != _hour_before(neighbours)
    return np.asarray(((neighbours == values) | (moves & (neighbours > 0.75 * values))).any(axis=0))


def _steady_pair(apart: Array, excess: Array) -> Array:
    """PM2.5 and PM10 are both about ten times off, and no gas is, as when one instrument gives both."""
    about_ten = apart & (excess > _TENFOLD_TIMES) & (excess < _PAIR_MAX_TIMES)
    gas_too = (excess > 2) & ~_IS_PARTICLES & _COMPANIONS[_PM25].astype(bool)
    return np.asarray(
        (about_ten[:, _IS_PARTICLES].all(axis=1) & ~gas_too.any(axis=1))[:, None] & _IS_PARTICLES
    )


def _spikes(values: Array, neighbours: Array, times: Array) -> Array:
    """An hour far above both of its own, which neither another pollutant nor a neighbour bears out."""

    def rise(series: Array) -> Array:
        around = np.maximum(_shifted(series, 1), _shifted(series, -1))
        return np.asarray((series + _FLOOR / 2) / (np.maximum(around, 0) + _FLOOR / 2))

    own = rise(values)
    candidates = (own > times) & (values > _SPIKE_FLOORS * _FLOOR)
    alike = (np.fmax(neighbours, _hour_before(neighbours)) > values / 2).any(axis=0)
    return np.asarray(candidates & ~_any_companion(own > 2) & ~alike)


def _spread(neighbours: Array) -> tuple[Array, Array, Array]:
    """Their lowest, median and highest value, or NaN where too few have one."""
    ordered, count = np.sort(neighbours, axis=0), (~np.isnan(neighbours)).sum(axis=0)

    def nth(index: Array) -> Array:
        return np.where(count >= MIN_NEIGHBOURS, np.take_along_axis(ordered, index[None], axis=0)[0], np.nan)

    return (
        nth(np.zeros_like(count)),
        (nth((count - 1) // 2) + nth(np.minimum(count // 2, len(ordered) - 1))) / 2,
        nth(count - 1),
    )


def _recent_range(series: Array) -> Array:
    """Over the last _FLAT_HOURS."""
    highest = lowest = series
    for hours in range(1, min(_FLAT_HOURS, len(series))):
        earlier = _shifted(series, hours)
        highest, lowest = np.fmax(highest, earlier), np.fmin(lowest, earlier)
    return np.asarray(highest - lowest)


def _any_companion(holds: Array) -> Array:
    return np.asarray(holds.astype(np.float32) @ _COMPANIONS.T.astype(np.float32) > 0)


def _hour_before(neighbours: Array) -> Array:
    return _shifted(neighbours.swapaxes(0, 1), 1).swapaxes(0, 1)


def _shifted(series: Array, hours: int, fill: float = np.nan) -> Array:
    """Each hour gets the value from so many hours before."""
    shifted = np.roll(series, hours, axis=0)
    shifted[slice(hours) if hours > 0 else slice(hours, None)] = fill
    return shifted


def _runs(continues: Array) -> tuple[Array, Array]:
    """For each hour, the length of its run and its place in it.

    `continues` joins an hour to the one before.
    """
    hour = np.arange(len(continues))[:, None]
    first = np.maximum.accumulate(np.where(continues, 0, hour), axis=0)
    last = np.minimum.accumulate(np.where(_shifted(continues, -1, False), len(hour), hour)[::-1], axis=0)[
        ::-1
    ]
    return last - first + 1, hour - first
