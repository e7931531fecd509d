"""The verdicts of the checks on one series, held as arrays of the shape [hour, pollutant]."""

from collections.abc import Iterator

import numpy as np

from hazecast.measurements.flags import SERIES_FLAGS, Flag
from hazecast.measurements.quantities import POLLUTANTS, Pollutant
from hazecast.measurements.station_hour import Verdict
from hazecast_ingest.quality.series_arrays import BoolArray, IntArray

_NO_FLAG = -1


class Verdicts:
    """What the checks say of each value of one series."""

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

    def listed(self, where: BoolArray | bool = True) -> Iterator[tuple[int, Pollutant, Verdict]]:
        """Yield the hour, the pollutant and the verdict of each flagged value, or of some of them."""
        for hour, column in np.argwhere(self.is_flagged & where).tolist():
            verdict = Verdict(
                flag=SERIES_FLAGS[int(self.flag_positions[hour, column])],
                invalid=bool(self.invalid[hour, column]),
                known_after_hours=int(self.known_after_hours[hour, column]),
            )
            yield hour, POLLUTANTS[column], verdict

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

    def take_from(self, other: "Verdicts", where: BoolArray) -> None:
        """Replace the verdicts on some values with those of another judgement of the same series."""
        np.copyto(self.flag_positions, other.flag_positions, where=where)
        np.copyto(self.invalid, other.invalid, where=where)
        np.copyto(self.known_after_hours, other.known_after_hours, where=where)
