"""Many readings of one place, by column. Years of history are several times faster in this form."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import compress
from typing import Self

from hazecast.geo.station import Place
from hazecast.measurements.flags import Flags, Grade, reading_flags
from hazecast.measurements.quantities import QUANTITIES, Quantity, Values


@dataclass(frozen=True)
class ReadingBatch:
    place: Place
    interval_s: int
    starts: Sequence[datetime]
    # None is missing.
    columns: Mapping[Quantity, Sequence[float | None]]
    # The line of each row in its file.
    lines: Sequence[int]
    # What the source said of each row's values. Empty if it said nothing of any.
    flags: Sequence[Flags] = ()
    grade: Grade = "reference"
    simulated: bool = False

    @classmethod
    def from_rows(cls, place: Place, interval_s: int, rows: Mapping[datetime, Values]) -> Self:
        present = set().union(*rows.values())
        columns = {
            name: [values.get(name) for values in rows.values()] for name in QUANTITIES if name in present
        }
        return cls(place, interval_s, list(rows), columns, range(1, len(rows) + 1))

    def rows(self) -> Iterator[tuple[datetime, Values]]:
        for start, *cells in zip(self.starts, *self.columns.values(), strict=True):
            yield (
                start,
                {name: cell for name, cell in zip(self.columns, cells, strict=True) if cell is not None},
            )

    def where(self, keep: Sequence[bool]) -> Self:
        if all(keep):
            return self
        return replace(
            self,
            starts=list(compress(self.starts, keep)),
            columns={name: list(compress(cells, keep)) for name, cells in self.columns.items()},
            lines=list(compress(self.lines, keep)),
            flags=list(compress(self.flags, keep)),
        )

    def without_empty_rows(self) -> Self:
        if any(None not in cells for cells in self.columns.values()):
            return self
        empty = (None,) * len(self.columns)
        rows = zip(*self.columns.values(), strict=True) if self.columns else [empty] * len(self.starts)
        return self.where([row != empty for row in rows])

    def count_values(self) -> int:
        return sum(len(cells) - cells.count(None) for cells in self.columns.values())

    def count_flagged(self) -> int:
        """By the source, or by the checks that need only one reading."""
        total = sum(map(len, self.flags))
        for name, cells in self.columns.items():
            if bad := {
                cell for cell in set(cells) if cell is not None and reading_flags({name: cell}, self.grade)
            }:
                marks = self.flags or [{}] * len(cells)
                total += sum(cell in bad and name not in own for cell, own in zip(cells, marks, strict=True))
        return total
