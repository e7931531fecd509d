"""Numbers as people write them. Where a comma or a point could mean two things, the file must settle it."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property

from hazecast.errors import HazecastError
from hazecast_ingest.files.formats.csv_table import Table

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "null", "none", "no data", "nr", "缺测", "缺失", "无", "无数据"}
    | {"-", "--", "---", "—", "——", "–", "/", "\\"}
    # Under a detection limit that is not given, which is not zero.
    | {"nd", "n.d.", "bdl", "未检出"}
    | {"#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#null!", "#name?"}
)
MAX_MAGNITUDE = Decimal("1e15")

# For each decimal mark: plain digits, or thousands set off by the other mark, a space or an apostrophe.
_PATTERNS = {
    mark: re.compile(
        rf"[+-]?((\d+|[1-9]\d{{0,2}}([{other} '’]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d{{1,3}})?",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}
# Nearly every cell: a whole number, or one whose point cannot set off thousands.
_UNMISTAKABLE = re.compile(r"-?\d{1,12}(\.(\d{1,2}|\d{4,20}))?", re.ASCII)


def plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip().casefold().replace("−", "-")


def readings_of(text: str) -> dict[str, Decimal]:
    """What the text means under each decimal mark that it fits."""
    return {
        mark: Decimal(re.sub(rf"[^\d{mark}e+-]", "", text).replace(",", "."))
        for mark, pattern in _PATTERNS.items()
        if pattern.fullmatch(text)
    }


class NumberReader:
    def __init__(self, table: Table, positions: Sequence[int]) -> None:
        self._table = table
        self._positions = positions

    def read(self, cell: str) -> Decimal | None:
        if _UNMISTAKABLE.fullmatch(cell):
            return Decimal(cell)
        text = plain(cell)
        if text in MISSING:
            return None
        meanings = readings_of(text)
        if not meanings or min(map(abs, meanings.values())) >= MAX_MAGNITUDE:
            raise HazecastError(
                f"{cell[:40]!r} is not a number. Correct it, or leave it empty if it is missing."
            )
        if len(set(meanings.values())) == 1:
            return meanings.popitem()[1]
        if self._decimal_mark is not None:
            return meanings[self._decimal_mark]
        if "." in text and self._table.separator != ";":  # a comma is the decimal mark only on evidence
            return meanings["."]
        raise HazecastError(
            f"{cell!r} could be {meanings['.']} or {meanings[',']}, and no other number in the file settles "
            "which. Save it without thousands separators and with commas between the columns."
        )

    @cached_property
    def _decimal_mark(self) -> str | None:
        """The mark that the first telling number uses, such as the comma in 12,5."""
        for _, cells in self._table.rows():
            for position in self._positions:
                cell = cells[position]
                if ("." in cell or "," in cell) and len(meanings := readings_of(plain(cell))) == 1:
                    return meanings.popitem()[0]
        return None
