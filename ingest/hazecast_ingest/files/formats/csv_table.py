"""The one table reader: finds the header, whatever the separator and the title above it, and streams rows."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from hazecast.errors import HazecastError
from hazecast_ingest.files.columns.header_names import SUMMARY, UNIT_KEYS
from hazecast_ingest.files.formats.archives import MAX_TABLE_BYTES, Source

SEPARATORS = ",;\t|"
MAX_TITLE_LINES, MAX_TITLE_CHARS = 100, 1_000
MAX_LINE_CHARS = 1_000_000

# Spreadsheets leave the separator of another locale behind the last cell.
_BLANK = f" \xa0\r\n\u3000{SEPARATORS}"
_T = TypeVar("_T")
_TRAILING_UNIT = re.compile(
    r"(.{1,60}?)[ _,/]+([uμm]g[ /_]?m\^?-?3|pp[bm]v?|km/h|m/s|°[cf]|[hk]pa)", re.IGNORECASE
)
CONCENTRATION_UNIT = r"[uμm]g[ /_·]?m\^?-?3|pp[bm]v?|[微毫]克[/每]立方米"
_ANY_UNIT = re.compile(rf"{CONCENTRATION_UNIT}|km/h|m/s|°[cf]?|deg ?[cf]|[hk]?pa|mm|%", re.IGNORECASE)


class UnknownLayoutError(HazecastError):
    """The file is readable, but is not a table that was expected."""


def key_of(text: str) -> str:
    """The same for names that differ in case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


class Heading(NamedTuple):
    """ "PM2.5 (µg/m³)" has the label "PM2.5", the key "pm25" and the unit "µg/m³"."""

    text: str
    label: str
    key: str
    unit: str | None
    # With what is in the brackets, which is not always a unit.
    full_key: str

    @classmethod
    def parse(cls, text: str) -> "Heading":
        label, unit = unicodedata.normalize("NFKC", text).strip(), None
        if bracketed := re.fullmatch(r"(.{1,200}?)[(\[]([^()\[\]]*)[)\]]", label):
            label, unit = bracketed[1].strip(), bracketed[2].strip() or None
        elif trailing := _TRAILING_UNIT.fullmatch(label):
            label, unit = trailing.groups()
        return cls(text, label, key_of(label), unit, key_of(text))


@dataclass(frozen=True)
class Header:
    headings: Sequence[Heading]
    # The lines above it: by the key of each first cell, the other cells that are filled.
    titles: Mapping[str, list[str]]

    @cached_property
    def keys(self) -> set[str]:
        return {key for heading in self.headings for key in (heading.key, heading.full_key)}


@dataclass
class Table:
    source: Source
    # None is UTF-8.
    encoding: str | None
    separator: str
    header_line: int
    header: Header
    title_lines: Sequence[str] = ()
    # The line under the header, if it holds the units, which are then in the headings.
    unit_row: list[str] | None = None
    # With the empty cells behind the last heading.
    header_cells: int = 0
    # By line, why it was left out.
    skipped: dict[int, str] = field(default_factory=dict)

    @property
    def headings(self) -> Sequence[Heading]:
        return self.header.headings

    @property
    def titles(self) -> Mapping[str, list[str]]:
        return self.header.titles

    def rows(self, *, keep_full_rows: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Line number and cells, one for each heading. Empty rows and repeated headers are left out."""
        header = [heading.text for heading in self.headings]
        width = len(header)
        with _lines(self.source, self.encoding, "strict") as lines:
            reader = csv.reader(
                islice(lines, self.header_line, None),
                delimiter=self.separator,
                skipinitialspace=True,
                strict=True,
            )
            try:
                for cells in reader:
                    line = self.header_line + reader.line_num
                    if cells == self.unit_row:
                        continue
                    if len(cells) == width > 1 and cells[1].strip() and cells != header:  # nearly every row
                        yield line, cells
                        continue
                    if not "".join(cells).strip(_BLANK):
                        continue
                    if _is_note(cells, width) and not (keep_full_rows and len(cells) == width > 1):
                        self.skipped[line] = "a note"
                        continue
                    if self._has_remark(cells):
                        self.skipped[line], cells = "only a remark beside the table", cells[:width]
                        if not "".join(cells).strip(_BLANK):
                            continue
                    if len(cells) < width or "".join(cells[width:]).strip(_BLANK):
                        raise self.error(
                            line,
                            f"it has {len(cells)} cells and the header has {width}. "
                            "Mend the line, or fetch the file again if it is cut short.",
                        )
                    if cells[:width] != header:
                        yield line, cells[:width]
            except csv.Error as error:
                line = self.header_line + reader.line_num
                raise self.error(line, f"{error}. Look for a stray quote at or above it, or a cut.") from None

    def _has_remark(self, cells: list[str]) -> bool:
        """In text, more cells than the header's line has may be a value that a separator has split."""
        margin = "".join(cells[len(self.headings) :]).strip(_BLANK)
        is_in_line = len(cells) == self.header_cells and bool(re.search(r"[^\W\d]{2}", margin))
        return bool(margin) and (self.source.is_sheet or is_in_line)

    def position(self, *keys: str) -> int | None:
        """The column headed by the first of these keys that the table has."""
        for key in keys:
            found = [
                position
                for position, heading in enumerate(self.headings)
                if key in (heading.key, heading.full_key)
            ]
            if len(found) > 1:
                name = self.headings[found[0]].text
                raise self.error(self.header_line, f"two columns are named {name!r}. Remove or rename one.")
            if found:
                return found[0]
        return None

    def read_column(self, lines: Sequence[int], read: Callable[..., _T], *columns: Iterable[Any]) -> list[_T]:
        """`read` applied down the columns. Its error is given the line."""
        results: list[_T] = []
        try:
            results.extend(map(read, *columns))
        except HazecastError as error:
            raise self.error(lines[len(results)], error) from None
        return results

    def error(self, line: int, message: object) -> HazecastError:
        return HazecastError(f"{self.source.name}, line {line}: {message}")


def open_table(
    source: Source, is_header: Callable[[Header], bool], expected: str, encoding: str | None
) -> Table:
    """`expected` tells the user which header was looked for, if none is found."""
    above: list[str] = []
    encoding = source.encoding or encoding
    # Loosely, since the header tells the layout, and a layout may name its publisher's encoding.
    with _lines(source, encoding, "replace") as lines:
        for line in islice(lines, MAX_TITLE_LINES + 1):
            for separator in [each for each in SEPARATORS if each in line] or SEPARATORS[:1]:
                titles = [_cells(each[:MAX_TITLE_CHARS], separator) or [""] for each in above]
                filled = {
                    key_of(first): [cell.strip() for cell in rest if cell.strip()] for first, *rest in titles
                }
                header = Header([Heading.parse(cell) for cell in _cells(line, separator)], filled)
                if is_header(header):
                    below = next(iter(lines), "")
                    headings = _with_units(header.headings, _cells(below, separator))
                    return Table(
                        source,
                        encoding,
                        separator,
                        len(above) + 1,
                        Header(headings or header.headings, filled),
                        [each[:MAX_TITLE_CHARS] for each in above],
                        _all_cells(below, separator) if headings else None,
                        len(_all_cells(line, separator)),
                    )
            above.append(line)
    if any("\ufffd" in line for line in above):
        raise _encoding_error(source, encoding)
    raise UnknownLayoutError(f"{source.name} has no header that Hazecast knows. It needs {expected}.")


def _with_units(headings: Sequence[Heading], cells: list[str]) -> list[Heading] | None:
    """If the cells are a row of units."""
    units = [unicodedata.normalize("NFKC", cell).strip(" ()[]-/") for cell in cells]
    others = [unit for unit in units if not _ANY_UNIT.fullmatch(unit)]
    own = {unicodedata.normalize("NFKC", each.text).strip(" ()[]-/") for each in headings}
    if len(others) == len(units) or any(each.key in UNIT_KEYS for each in headings):
        return None
    if any(re.match(r"[\d.]|.*\d\d", each) for each in others if each not in own):
        return None
    # A heading that is merged over both lines comes again in the second.
    return [
        each._replace(unit=unit) if unit and unit not in own and key_of(unit) not in UNIT_KEYS else each
        for each, unit in zip(headings, [*units, *[""] * len(headings)], strict=False)
    ]


def _is_note(cells: list[str], width: int) -> bool:
    """Words in the first cell and nothing else. A single word in a full row may be a station's id."""
    first = cells[0].strip()
    if "".join(cells[1:]).strip():
        return len(cells) != width and bool(SUMMARY.match(first)) and not re.search(r"\d:\d", "".join(cells))
    if SUMMARY.match(first) or re.search(r"[^\W\d]{2}[:：，。]", first):
        return True
    if not re.search(r"[^\W\d]{3}", first):
        return False
    return len(cells) != width or len(first.split()) > 2 or first.casefold() == "end"


def _all_cells(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


def _cells(line: str, separator: str) -> list[str]:
    cells = _all_cells(line, separator)
    while cells and not cells[-1].strip(_BLANK):
        cells.pop()
    return cells


@contextmanager
def _lines(source: Source, encoding: str | None, errors: str) -> Iterator[Iterable[str]]:
    with source.open() as stream:
        try:
            name = "utf-8-sig" if encoding in (None, "utf-8") else encoding
            text = io.TextIOWrapper(stream, name, errors, newline="")
        except LookupError:
            raise HazecastError(f"{encoding!r} is not an encoding. Try gb18030, cp1252 or utf-16.") from None
        try:
            yield _bounded(text, source.name)
        except UnicodeError:
            raise _encoding_error(source, encoding) from None


def _encoding_error(source: Source, encoding: str | None) -> HazecastError:
    return HazecastError(
        f"{source.name} is not {encoding or 'utf-8'} text. Save it as CSV UTF-8, or name its encoding: "
        "--encoding gb18030 (Chinese Windows), cp1252 (Western Windows) or utf-16."
    )


def _bounded(text: io.TextIOBase, name: str) -> Iterator[str]:
    """A gzip file does not tell its true size, so the limit is kept while reading."""
    total_chars = 0
    while line := text.readline(MAX_LINE_CHARS):
        total_chars += len(line)
        if len(line) == MAX_LINE_CHARS or total_chars > MAX_TABLE_BYTES:
            raise HazecastError(
                f"{name} is over the limit of {MAX_TABLE_BYTES // 10**6} MB, or of {MAX_LINE_CHARS} "
                "characters in a line. Check that it is a table, and split it."
            )
        yield line
