"""A column of one quantity, read into that quantity's unit."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from hazecast.errors import HazecastError
from hazecast.quantities import UNITS, Quantity
from hazecast.units import Conversion, conversion
from hazecast_ingest.files.layouts import COMPASS_DEGREES
from hazecast_ingest.files.numbers import NumberReader, plain
from hazecast_ingest.files.table import Table

# A column repeats few distinct texts, so remembering them is most of the reader's speed.
_REMEMBERED_CELLS = 20_000


class Measure(NamedTuple):
    position: int
    quantity: Quantity
    read: Callable[[str], float | None]


def measure(
    table: Table, numbers: NumberReader, position: int, quantity: Quantity, unit: str | None = None
) -> Measure:
    """A unit in the heading wins over `unit`."""
    heading = table.headings[position]
    try:
        convert = conversion(quantity, heading.unit or unit or UNITS[quantity])
    except HazecastError as error:
        raise table.error(table.header_line, error) from None

    @lru_cache(_REMEMBERED_CELLS)
    def read(cell: str) -> float | None:
        if quantity == "wind_direction" and plain(cell) in COMPASS_DEGREES:
            return COMPASS_DEGREES[plain(cell)]
        try:
            number = numbers.read(cell)
        except HazecastError as error:
            raise HazecastError(f"in column {heading.text!r}, {error}") from None
        if number is None:
            return None
        return float(number if convert == Conversion() else round(convert.apply(number), 9))

    return Measure(position, quantity, read)
