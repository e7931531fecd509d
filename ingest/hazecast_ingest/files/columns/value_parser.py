"""Cells of one quantity, read into that quantity's unit."""

import math
import re
from collections.abc import Collection, Sequence
from decimal import Decimal

from hazecast.errors import HazecastError
from hazecast.measurements.flags import SENTINELS, Flag
from hazecast.measurements.quantities import UNITS, Quantity
from hazecast.measurements.units import Conversion, conversion
from hazecast_ingest.files.columns.header_names import COMPASS_DEGREES
from hazecast_ingest.files.columns.number_parser import MISSING, NumberReader, plain

BEAUFORT = "Beaufort"
# A column repeats few distinct texts, so remembering them is most of the reader's speed.
_REMEMBERED_CELLS = 50_000
# Taiwan puts a sign behind an invalid value or in its place, and mainland platforms a code in brackets.
_MARKED = re.compile(r"(.*?) ?(?:[#*]|(?<![a-z])[xa]|\((?!n\))[a-z]{1,3}\))")
# A limit of the instrument, and no measurement.
_BOUND = re.compile(r"[<>≤≥]=? ?(.+)")
_FORCE = re.compile(r"(\d\d?)(?:\.0)?(?:[-~](\d\d?))?级?")


class Flagged(float):
    """A value that its source does not stand by."""

    flag: Flag

    def __new__(cls, value: float, flag: Flag) -> "Flagged":
        flagged = super().__new__(cls, value)
        flagged.flag = flag
        return flagged


class Measure(dict[str, float | None]):
    """Indexed by a cell's text. None is missing."""

    def __init__(
        self,
        label: str,
        quantity: Quantity,
        unit: str | None,
        numbers: NumberReader,
        sentinels: Collection[float] = (),
    ) -> None:
        super().__init__()
        self.label, self.quantity, self.unit = label, quantity, unit or UNITS[quantity]
        self._numbers, self._sentinels = numbers, sentinels
        self._convert = Conversion() if unit == BEAUFORT else conversion(quantity, self.unit)
        self.has_flagged = False

    def __missing__(self, cell: str) -> float | None:
        try:
            value = self._read(cell)
        except HazecastError as error:
            raise HazecastError(f"in column {self.label!r}, {error}") from None
        self.has_flagged |= isinstance(value, Flagged)
        if len(self) < _REMEMBERED_CELLS:
            self[cell] = value
        return value

    def _read(self, cell: str) -> float | None:
        text = plain(cell)
        if self.quantity == "wind_direction" and text in COMPASS_DEGREES:
            return COMPASS_DEGREES[text]
        if self.unit == BEAUFORT:
            if text in ("微风", "<3级", "≤3级"):  # anything from calm to force 3
                return None
            if (force := _FORCE.fullmatch(text)) and int(force[1]) <= 17:
                return _beaufort_m_s([int(each) for each in force.groups() if each])
        if self.quantity == "humidity" and text.endswith("%"):
            cell = text = text.removesuffix("%")
        marked = None if text in MISSING else _MARKED.fullmatch(text) or _BOUND.fullmatch(text)
        number = self._numbers.read(
            marked[1] if marked else text.removesuffix("(n)") if text.endswith(")") else cell
        )
        if number is None:
            return None
        # Only a negative sentinel is sure before conversion: 9999 µg/m³ of CO is real.
        if float(number) in self._sentinels or (number < 0 and float(number) in SENTINELS):
            return Flagged(float(number), "sentinel")
        if self.unit == BEAUFORT:
            raise HazecastError(
                f"{cell[:40]!r} is no wind force from 0 to 17. For a speed, rename the column."
            )
        value = float(number if self._convert == Conversion() else round(self._convert.apply(number), 9))
        if number == Decimal(99999) and self.unit != "Pa":
            return Flagged(float(number), "sentinel")
        return Flagged(value, "source") if marked else value


def _beaufort_m_s(forces: Sequence[int]) -> float:
    """The scale's defining relation, at the middle of a range such as 3-4."""
    return round(0.836 * math.pow(sum(forces) / len(forces), 1.5), 1)
