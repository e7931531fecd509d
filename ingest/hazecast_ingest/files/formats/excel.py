"""The sheets of an xlsx workbook, as CSV for the one table reader."""

import csv
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from hazecast.errors import HazecastError

# Unpacked. A sheet with all of Excel's million rows and ten columns has about 350 MB.
MAX_WORKBOOK_BYTES = 500_000_000
# These are held in memory.
MAX_SHARED_STRINGS_BYTES = 100_000_000
MAX_COLUMNS = 5_000
MAX_ROWS = 1_048_576
_MERGED = re.compile(rb"mergeCell ref=.([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})")
# A per cent sign in quotes or behind a backslash is only shown, and scales nothing.
_SHOWN_ONLY = re.compile(r'"[^"]*"|\\.')


def sheets_in(name: str, content: IO[bytes]) -> Iterator[tuple[str, Path]]:
    """Each sheet's title and file. A formula counts as its last computed value."""
    import openpyxl  # slow to load, and most imports need none

    try:
        sizes = {each.filename: each.file_size for each in zipfile.ZipFile(content).infolist()}
        if (
            sum(sizes.values()) > MAX_WORKBOOK_BYTES
            or sizes.get("xl/sharedStrings.xml", 0) > MAX_SHARED_STRINGS_BYTES
        ):
            raise HazecastError(
                f"{name} is over the limit of {MAX_WORKBOOK_BYTES // 10**6} MB unpacked. Save it as CSV."
            )
        with warnings.catch_warnings(action="ignore"):  # about styles
            workbook = openpyxl.load_workbook(content, read_only=True, data_only=True)
        with TemporaryDirectory() as folder:
            path = Path(folder, "sheet.csv")
            for sheet in workbook.worksheets:
                sheet.reset_dimensions()  # many writers state a wrong size
                with (
                    path.open("w", encoding="utf-8", newline="") as stream,
                    warnings.catch_warnings(action="ignore"),
                ):
                    writer, width = csv.writer(stream), 0
                    for number, row in enumerate(_rows(sheet)):
                        if number > MAX_ROWS or len(row) > MAX_COLUMNS:
                            raise HazecastError(
                                f"{name} is over the limit of {MAX_COLUMNS} columns, or of Excel's rows. "
                                "Split it."
                            )
                        width = max(width, len(row))
                        writer.writerow([*map(_text, row), *[""] * (width - len(row))])
                yield sheet.title, path
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, TypeError, OSError) as error:
        raise HazecastError(
            f"{name} is damaged, protected by a password or no xlsx workbook "
            f"({type(error).__name__}). Save it again."
        ) from None


def _rows(sheet: Any) -> Iterator[list[object]]:
    """A station or a date that is merged down several rows is in each of them."""
    merges = _merged_down(sheet)
    carried: dict[int, tuple[int, object]] = {}
    for number, cells in enumerate(sheet.iter_rows(), 1):
        row = list(map(_value, cells))
        for column, (last, value) in carried.items():
            if number <= last:
                row += [None] * (column + 1 - len(row))
                row[column] = value
        for column, last in merges.get(number, []):
            # A number further right is a mean of those rows, and no reading of each.
            if column < len(row) and not (column and isinstance(row[column], int | float)):
                carried[column] = last, row[column]
        yield row


def _merged_down(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By first row, the column and the last row. Reading a sheet as a stream, openpyxl does not tell."""
    from openpyxl.utils import column_index_from_string

    merges: dict[int, list[tuple[int, int]]] = {}
    with sheet._get_source() as stream:
        rest = b""
        while part := stream.read(2**20):
            tags, _, rest = (rest + part).rpartition(b">")
            for letters, first, last in _MERGED.findall(tags):
                column = column_index_from_string(letters.decode()) - 1
                merges.setdefault(int(first), []).append((column, int(last)))
            rest = rest[-200:]
    return merges


def _value(cell: Any) -> object:
    """A cell that shows 45% holds 0.45."""
    value: object = cell.value
    if (
        type(value) in (int, float)
        and "%" in (shown := cell.number_format or "")
        and "%" in _SHOWN_ONLY.sub("", shown)
    ):
        return f"{Decimal(str(value)) * 100}%"
    return value


def _text(cell: object) -> str:
    """Times are rounded to the second: filling a series down in Excel gives 00:59:59.998."""
    half_second = timedelta(milliseconds=500)
    match cell:
        case None:
            return ""
        case datetime() if cell.year > 1900:
            return (cell + half_second).isoformat(" ", "seconds")
        case datetime():  # 24:00 in a cell that is formatted as a time
            return f"{24 + cell.hour}:{cell:%M:%S}"
        case time():
            return _text(datetime.combine(date.min, cell) - datetime.min)  # noqa: DTZ901
        case timedelta():
            minutes, seconds = divmod(round(cell.total_seconds()), 60)
            return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return " ".join(str(cell).splitlines())
