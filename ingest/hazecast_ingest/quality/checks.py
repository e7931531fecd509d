"""The checks on a station's series of hourly values. `limits` has their numbers.

Every check reads the values as they were before any check, and at most REACH_HOURS to either side. So a
verdict does not depend on the order in which data arrives, and it is known how late it can be reached.

Unless a docstring says otherwise, an array has the shape [hour, pollutant], and `neighbours` has the shape
[station, hour, pollutant].
"""

import numpy as np

from hazecast.measurements.flags import SERIES_FLAGS, Flag
from hazecast.measurements.quantities import POLLUTANTS
from hazecast_ingest.quality import limits
from hazecast_ingest.quality.series_arrays import (
    MIN_NEIGHBOURS,
    BoolArray,
    FloatArray,
    IntArray,
    any_neighbour,
    hour_after,
    hours_before,
    neighbour_spread,
    recent_range,
    runs_of_equal_values,
    runs_where,
)

_PM25 = POLLUTANTS.index("pm25")
_PM10 = POLLUTANTS.index("pm10")
# The entry [a, b] is 1 if pollutant a is a companion of pollutant b. Floats multiply fastest.
_COMPANIONS = np.outer(limits.HAS_COMPANIONS, limits.HAS_COMPANIONS).astype(np.float32)
np.fill_diagonal(_COMPANIONS, 0)
_NO_FLAG = -1


class Verdicts:
    """What the checks say of each value of one station."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        # This holds the position of each value's flag in SERIES_FLAGS, or -1 where there is none.
        self.flag_positions = np.full(shape, _NO_FLAG, np.int8)
        # A flagged value that is not invalid is only in doubt, and still counts.
        self.invalid: BoolArray = np.zeros(shape, bool)
        # This holds how many later hours the check had to see.
        self.known_after_hours: IntArray = np.zeros(shape, np.int64)

    @property
    def is_flagged(self) -> BoolArray:
        """Whether each value has a flag."""
        return np.not_equal(self.flag_positions, _NO_FLAG)

    def flag_at(self, hour: int, pollutant: int) -> Flag:
        """Return the flag of a flagged value."""
        return SERIES_FLAGS[int(self.flag_positions[hour, pollutant])]

    def add(
        self,
        flag: Flag,
        where: BoolArray,
        *,
        invalid: BoolArray | bool,
        known_after_hours: IntArray | int = 0,
    ) -> None:
        """Flag some values. A flag that invalidates wins over a doubt, and of those the one known first."""
        if not where.any():
            return
        is_known_sooner = ~self.invalid | (known_after_hours < self.known_after_hours)
        wins = where & np.where(invalid, is_known_sooner, ~self.is_flagged)
        np.copyto(self.flag_positions, SERIES_FLAGS.index(flag), where=wins)
        np.copyto(self.invalid, invalid, where=wins)
        np.copyto(self.known_after_hours, known_after_hours, where=wins)


def judge_station(values: FloatArray, is_reference: BoolArray, neighbours: FloatArray) -> Verdicts:
    """Run all checks on a station's values. Where two flags are of equal rank, the earlier check's stays."""
    checks = _StationChecks(values, is_reference, neighbours)
    checks.flag_stuck()
    checks.flag_spikes()
    checks.flag_pm25_above_pm10()
    if len(neighbours) >= MIN_NEIGHBOURS:
        checks.flag_disagreement_with_neighbours()
    return checks.verdicts


class _StationChecks:
    """The series of one station and its neighbours, and the verdicts that the checks have reached so far."""

    def __init__(self, values: FloatArray, is_reference: BoolArray, neighbours: FloatArray) -> None:
        self._values = values
        self._is_reference = is_reference
        self._neighbours = neighbours
        self._neighbour_has_value = any_neighbour(~np.isnan(neighbours))
        self._equal_runs = runs_of_equal_values(values)
        self.verdicts = Verdicts(values.shape)

    def flag_stuck(self) -> None:
        """Flag long runs of equal values, with more patience where they may be the top of a range."""
        values = self._values
        runs = self._equal_runs
        hours_needed = np.where(
            values >= limits.FLOOR, limits.STUCK_HOURS.of(self._is_reference), limits.STUCK_HOURS_WHEN_CLEAN
        )
        is_stuck = runs.length >= hours_needed
        may_be_top_of_range = is_stuck & (values >= limits.TOP_OF_RANGE_FROM)
        if may_be_top_of_range.any():
            is_stuck &= ~(may_be_top_of_range & self._is_shared_by_a_neighbour())
            is_borne_out = any_neighbour(self._neighbours > limits.NEIGHBOUR_SHARE * values)
            is_refuted = self._neighbour_has_value & ~is_borne_out
            is_undecided = may_be_top_of_range & ~is_refuted
            hours_needed = np.where(is_undecided, limits.TOP_OF_RANGE_HOURS, hours_needed)
        # Where nothing is stuck, the hours needed may be infinite, which no integer can hold.
        length_needed = np.where(is_stuck, hours_needed, 0).astype(np.int64)
        self.verdicts.add(
            "stuck",
            is_stuck,
            invalid=runs.length >= hours_needed,
            known_after_hours=runs.hours_until_length(length_needed),
        )

    def flag_spikes(self) -> None:
        """Flag an hour far above both adjacent ones, which neither a companion nor a neighbour bears out."""
        values = self._values
        higher_adjacent = np.maximum(hours_before(values), hour_after(values))
        offset = limits.SPIKE_RATIO_OFFSET
        rise = (values + offset) / (np.maximum(higher_adjacent, 0) + offset)
        stands_out = (rise > limits.SPIKE_FACTOR.of(self._is_reference)) & (values > limits.SPIKE_ABOVE)
        companion_rises = _any_companion(rise > limits.COMPANION_FACTOR)
        neighbours_lately = np.fmax(self._neighbours, hours_before(self._neighbours))
        neighbour_is_high = any_neighbour(neighbours_lately > limits.NEIGHBOUR_SHARE * values)
        is_spike = stands_out & ~companion_rises & ~neighbour_is_high
        # Where no neighbour can say that the air was otherwise, it may have been a plume.
        self.verdicts.add("spike", is_spike, invalid=self._neighbour_has_value, known_after_hours=1)

    def flag_pm25_above_pm10(self) -> None:
        """Flag both kinds of particles where the fine ones far exceed the total that they are part of."""
        pm25 = self._values[:, _PM25]
        pm10 = self._values[:, _PM10]
        is_impossible = pm25 > limits.PM25_ABOVE_PM10_FACTOR * pm10 + limits.PM25_ABOVE_PM10_MARGIN_UG_M3
        # Two reference instruments may disagree, and the authority publishes both. One sensor cannot.
        self.verdicts.add("pm25_above_pm10", _for_particles(is_impossible), invalid=~self._is_reference)

    def flag_disagreement_with_neighbours(self) -> None:
        """Flag values that stay flat while the neighbours move, or stay far above or below them all."""
        values = self._values
        spread = neighbour_spread(self._neighbours)

        # This finds what is flat in air too clean for it to be called stuck.
        is_flat = self._equal_runs.position >= limits.FLAT_HOURS - 1
        neighbours_move = recent_range(spread.median, limits.FLAT_HOURS) > limits.FLAT_NEIGHBOURS_MOVE
        self.verdicts.add("neighbours", is_flat & neighbours_move, invalid=False)

        factor = limits.APART_FACTOR.of(self._is_reference)
        far_factor = limits.FAR_BELOW_FACTOR.of(self._is_reference)
        is_above = values > factor * spread.highest + limits.FLOOR
        is_below = values * factor + limits.FLOOR < spread.lowest
        is_far_below = values * far_factor + limits.FAR_BELOW_MARGIN < spread.lowest
        offset = limits.TENFOLD_RATIO_OFFSET
        ratio = (np.maximum(values, 0) + offset) / (np.maximum(spread.median, 0) + offset)
        self._flag_apart(is_above, factor_off=ratio)
        self._flag_apart(is_below | is_far_below, factor_off=1 / ratio)

    def _flag_apart(self, is_apart: BoolArray, factor_off: FloatArray) -> None:
        """Flag values that are apart in one direction. `factor_off` compares them with the median."""
        is_tenfold = is_apart & (factor_off > limits.TENFOLD_FACTOR)
        is_off = factor_off > limits.COMPANION_FACTOR

        # One pollutant has the wrong unit if its companions are measured and are not off.
        is_alone = _any_companion(~np.isnan(factor_off)) & ~_any_companion(is_off)
        self._flag_tenfold(is_tenfold & is_alone, limits.TENFOLD_HOURS)

        # One instrument often gives both kinds of particles, and then both have the wrong unit.
        is_about_ten = is_tenfold & (factor_off < limits.TENFOLD_PARTICLES_MAX_FACTOR)
        both_particles = is_about_ten[:, limits.IS_PARTICLES].all(axis=1)
        gas_is_off = is_off[:, limits.HAS_COMPANIONS & ~limits.IS_PARTICLES].any(axis=1)
        only_particles = _for_particles(np.asarray(both_particles & ~gas_is_off))
        self._flag_tenfold(only_particles, limits.TENFOLD_PARTICLES_HOURS)

        # Anything else may be a fire next door, so the value stays.
        self.verdicts.add("neighbours", runs_where(is_apart).length >= limits.APART_HOURS, invalid=False)

    def _flag_tenfold(self, holds: BoolArray, hours: int) -> None:
        """Invalidate the runs in which a sign of a wrong unit holds for so many hours."""
        if holds.any():
            runs = runs_where(holds)
            self.verdicts.add(
                "tenfold",
                runs.length >= hours,
                invalid=True,
                known_after_hours=runs.hours_until_length(hours),
            )

    def _is_shared_by_a_neighbour(self) -> BoolArray:
        """Tell where a neighbour has the same value, or is about as high and moves, unlike a frozen feed."""
        neighbours = self._neighbours
        moves = neighbours != hours_before(neighbours)
        is_about_as_high = neighbours > limits.TOP_OF_RANGE_NEIGHBOUR_SHARE * self._values
        return any_neighbour((neighbours == self._values) | (moves & is_about_as_high))


def _any_companion(holds: BoolArray) -> BoolArray:
    """Tell for each pollutant whether a condition holds for any of its companions in the same hour."""
    return np.asarray(holds.astype(np.float32) @ _COMPANIONS > 0)


def _for_particles(holds_in_hour: BoolArray) -> BoolArray:
    """Spread a condition of the shape [hour] over PM2.5 and PM10."""
    return holds_in_hour[:, np.newaxis] & limits.IS_PARTICLES
