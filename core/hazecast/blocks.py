"""Many readings of one place, by column. Years of history are several times faster in this form."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import compress
from typing import Self

from hazecast.places import Place
from hazecast.quantities import POSSIBLE_RANGE, QUANTITIES, Quantity, Values


@dataclass(frozen=True)
class Block:
    place: Place
    interval_s: int
    starts: Sequence[datetime]
    # None is missing.
    columns: Mapping[Quantity, Sequence[float | None]]
    # The line of each row in its file.
    lines: Sequence[int]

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
        columns = {name: list(compress(cells, keep)) for name, cells in self.columns.items()}
        return replace(
            self,
            starts=list(compress(self.starts, keep)),
            columns=columns,
            lines=list(compress(self.lines, keep)),
        )

    def without_empty_rows(self) -> Self:
        if any(None not in cells for cells in self.columns.values()):
            return self
        empty = (None,) * len(self.columns)
        return self.where([row != empty for row in zip(*self.columns.values(), strict=True)])

    def count_values(self) -> int:
        return sum(len(cells) - cells.count(None) for cells in self.columns.values())

    def count_impossible(self) -> int:
        total = 0
        for name, cells in self.columns.items():
            low, high = POSSIBLE_RANGE[name]
            if outside := {cell for cell in set(cells) if cell is not None and not low <= cell <= high}:
                total += sum(cell in outside for cell in cells)
        return total
