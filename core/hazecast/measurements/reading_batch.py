"""Many readings of one place, held by column. Years of history import several times faster in this form."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import compress
from typing import Self

from hazecast.geo.station import Place
from hazecast.measurements.flags import NO_FLAGS, NOT_MEASUREMENTS, Flags, Grade, reading_flags
from hazecast.measurements.quantities import POLLUTANTS, QUANTITIES, Quantity, Values


@dataclass(frozen=True)
class ReadingBatch:
    """Readings of one place at one interval. `starts`, `lines` and each column have an entry for each row."""

    place: Place
    interval_s: int
    starts: Sequence[datetime]
    # A cell of None is a missing value.
    columns: Mapping[Quantity, Sequence[float | None]]
    # These are the numbers of the rows' lines in their file, for messages to the user.
    lines: Sequence[int]
    # These are what the file said of each row's values. The sequence is empty if it said nothing of any.
    flags: Sequence[Flags] = ()
    grade: Grade = "reference"
    simulated: bool = False

    @classmethod
    def from_rows(cls, place: Place, interval_s: int, rows: Mapping[datetime, Values]) -> Self:
        """Build a batch from values given by their start. The lines are numbered from 1."""
        present = set().union(*rows.values())
        columns: dict[Quantity, list[float | None]] = {}
        for quantity in QUANTITIES:
            if quantity in present:
                columns[quantity] = [values.get(quantity) for values in rows.values()]
        lines = range(1, len(rows) + 1)
        return cls(place=place, interval_s=interval_s, starts=list(rows), columns=columns, lines=lines)

    @property
    def has_pollutant(self) -> bool:
        """Whether any row has a value of a pollutant."""
        columns = [self.columns[pollutant] for pollutant in POLLUTANTS if pollutant in self.columns]
        return any(cells.count(None) < len(cells) for cells in columns)

    def rows(self) -> Iterator[tuple[datetime, Values]]:
        """Yield the start and the values of each row."""
        for start, *cells in zip(self.starts, *self.columns.values(), strict=True):
            by_quantity = zip(self.columns, cells, strict=True)
            yield start, {quantity: cell for quantity, cell in by_quantity if cell is not None}

    def where(self, keep: Sequence[bool]) -> Self:
        """Return a batch of the rows for which `keep` is True."""
        if all(keep):
            return self
        return replace(
            self,
            starts=list(compress(self.starts, keep)),
            columns={quantity: list(compress(cells, keep)) for quantity, cells in self.columns.items()},
            lines=list(compress(self.lines, keep)),
            flags=list(compress(self.flags, keep)),
        )

    def without_empty_rows(self) -> Self:
        """Return a batch of the rows that have at least one value."""
        if not self.columns:
            return self.where([False] * len(self.starts))
        has_full_column = any(None not in cells for cells in self.columns.values())
        if has_full_column:
            return self
        empty_row = (None,) * len(self.columns)
        return self.where([row != empty_row for row in zip(*self.columns.values(), strict=True)])

    def count_values(self) -> int:
        """Count the cells that have a value."""
        return sum(len(cells) - cells.count(None) for cells in self.columns.values())

    def count_flagged(self) -> int:
        """Count the values that the file flagged, or that the checks on one reading will leave out."""
        flagged_by_file = sum(map(len, self.flags))
        return flagged_by_file + sum(map(self._count_flagged_by_checks_alone, self.columns))

    def _count_flagged_by_checks_alone(self, quantity: Quantity) -> int:
        cells = self.columns[quantity]
        # Values repeat often, so each distinct one is checked once.
        failing = {cell for cell in set(cells) if cell is not None and self._is_left_out(quantity, cell)}
        if not failing:
            return 0
        file_flags = self.flags or [NO_FLAGS] * len(cells)
        rows = zip(cells, file_flags, strict=True)
        return sum(1 for cell, flags in rows if cell in failing and quantity not in flags)

    def _is_left_out(self, quantity: Quantity, value: float) -> bool:
        return reading_flags({quantity: value}, self.grade).get(quantity) in NOT_MEASUREMENTS
