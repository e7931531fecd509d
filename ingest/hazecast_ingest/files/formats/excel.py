"""Converting the sheets of an xlsx workbook to CSV, so that they are read like any other table."""

import csv
import errno
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, NamedTuple, TypeAlias

from hazecast.errors import HazecastError
from hazecast_ingest.files.formats.table_source import TableSource
from hazecast_ingest.files.formats.workbook_limits import MAX_COLUMNS, MAX_ROWS, WorkbookBudget

_MERGED_RANGE_TAG = re.compile(
    rb"mergeCell ref=.(?P<column>[A-Z]{1,3})(?P<first_row>\d{1,7}):[A-Z]{1,3}(?P<last_row>\d{1,7})"
)
_XML_READ_BYTES = 2**20
_MAX_TAG_BYTES = 200
# In a number format, text in quotes or behind a backslash is only shown. A % there scales nothing.
_LITERAL_IN_FORMAT = re.compile(r'"[^"]*"|\\.')
# Excel counts days from this year, so a time of 24:00 or more without a date comes as a day in it.
_EXCEL_FIRST_YEAR = 1900
_HALF_SECOND = timedelta(milliseconds=500)

# openpyxl publishes no types for the sheets and cells of a workbook that is read as a stream.
_Sheet: TypeAlias = Any
_Cell: TypeAlias = Any


class _MergedRange(NamedTuple):
    """Cells that are merged down one column, from a first row that is kept elsewhere."""

    position: int
    last_row: int


def sheets_in(name: str, content: IO[bytes]) -> Iterator[TableSource]:
    """Yield each sheet as a table, which can be opened until the next one is asked for.

    A formula counts as its last computed value.
    """
    import openpyxl  # It is slow to load, and most imports do not need it.

    with _reporting_damage(name):
        budget = WorkbookBudget(name, content)
        workbook = openpyxl.load_workbook(content, read_only=True, data_only=True, keep_links=False)
        _require_every_sheet(content, workbook.sheetnames)
    with TemporaryDirectory() as folder:
        csv_path = Path(folder, "sheet.csv")
        for sheet in workbook.worksheets:
            with _reporting_damage(name):
                _write_csv(name, sheet, csv_path, budget)
            yield TableSource(f"{name}, sheet {sheet.title}", lambda: csv_path.open("rb"), is_sheet=True)


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    """Turn whatever zipfile, the XML parser and openpyxl raise for an unsound workbook into one message."""
    try:
        # openpyxl warns of styles and extensions that it does not know, which do not matter here.
        with warnings.catch_warnings(action="ignore"):
            yield
    except HazecastError:
        raise
    # Damage shows as a dozen unrelated kinds of exception, which none of these libraries lists.
    except Exception as error:
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            raise
        raise HazecastError(
            f"{name} is damaged, protected by a password or no xlsx workbook "
            f"({type(error).__name__}). Save it again."
        ) from None


def _require_every_sheet(content: IO[bytes], sheet_names: list[str]) -> None:
    """Raise LookupError if openpyxl has passed over a sheet, as it does when the sheet's part is missing."""
    from openpyxl.reader.excel import ExcelReader

    reader = ExcelReader(content, read_only=True, keep_links=False)
    reader.read_manifest()
    reader.read_workbook()
    if not sheet_names or len(reader.parser.sheets) > len(sheet_names):
        raise LookupError("a sheet is missing")


def _write_csv(name: str, sheet: _Sheet, csv_path: Path, budget: WorkbookBudget) -> None:
    """Write a sheet with one line for each row, so that messages can give the row's number as its line."""
    sheet.reset_dimensions()  # Many programs that write workbooks state a wrong size.
    width = 0
    with csv_path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        for index, values in enumerate(_sheet_rows(sheet)):
            if index > MAX_ROWS or len(values) > MAX_COLUMNS:
                raise HazecastError(
                    f"{name} is over the limit of {MAX_COLUMNS} columns, or of Excel's rows. Split it."
                )
            # A sheet does not store the empty cells at the end of a row.
            width = max(width, len(values))
            if values:
                _pad(values, width)
            char_count = writer.writerow([_as_text(value) for value in values])
            budget.spend(cell_count=len(values), char_count=char_count)


def _pad(values: list[object], width: int) -> None:
    values.extend([None] * (width - len(values)))


def _sheet_rows(sheet: _Sheet) -> Iterator[list[object]]:
    """Yield the values of each row. A station or a date that is merged down several rows is in each."""
    ranges_by_first_row = _merged_ranges(sheet)
    open_ranges: dict[_MergedRange, object] = {}
    for row_number, cells in enumerate(sheet.iter_rows(), start=1):
        values = [_shown_value(cell) for cell in cells]
        for merged, value in list(open_ranges.items()):
            if row_number > merged.last_row:
                del open_ranges[merged]
            else:
                _pad(values, merged.position + 1)
                values[merged.position] = value
        for merged in ranges_by_first_row.get(row_number, []):
            if merged.position < len(values) and _holds_for_each_row(merged, values[merged.position]):
                open_ranges[merged] = values[merged.position]
        yield values


def _holds_for_each_row(merged: _MergedRange, value: object) -> bool:
    """Tell whether a merged value is to be repeated. A number is a mean, unless it is a leading id."""
    return merged.position == 0 or not isinstance(value, int | float)


def _merged_ranges(sheet: _Sheet) -> dict[int, list[_MergedRange]]:
    """Return the merged ranges by their first row.

    openpyxl does not report them for a sheet that is read as a stream, so the sheet's XML is searched.
    """
    from openpyxl.utils import column_index_from_string

    ranges_by_first_row = defaultdict(list)
    with sheet._get_source() as stream:
        unfinished_tag = b""
        while xml := stream.read(_XML_READ_BYTES):
            whole_tags, _, rest = (unfinished_tag + xml).rpartition(b">")
            unfinished_tag = rest[-_MAX_TAG_BYTES:]
            for match in _MERGED_RANGE_TAG.finditer(whole_tags):
                position = column_index_from_string(match["column"].decode()) - 1
                merged = _MergedRange(position, last_row=int(match["last_row"]))
                ranges_by_first_row[int(match["first_row"])].append(merged)
    return ranges_by_first_row


def _shown_value(cell: _Cell) -> object:
    """Return a cell's value. A cell that shows 45% holds 0.45, and is returned as "45%"."""
    value: object = cell.value
    if type(value) not in (int, float):
        return value
    number_format = cell.number_format or ""
    if "%" in number_format and "%" in _LITERAL_IN_FORMAT.sub("", number_format):
        return f"{Decimal(str(value)) * 100}%"
    return value


def _as_text(value: object) -> str:
    """Write a value on one line. Times are rounded to the second, as filling down gives 00:59:59.998."""
    match value:
        case None:
            return ""
        case datetime() if value.year > _EXCEL_FIRST_YEAR:
            return (value + _HALF_SECOND).isoformat(" ", "seconds")
        case datetime():
            return f"{24 + value.hour}:{value:%M:%S}"
        case time():
            since_midnight = timedelta(
                hours=value.hour, minutes=value.minute, seconds=value.second, microseconds=value.microsecond
            )
            return _as_clock_time(since_midnight)
        case timedelta():
            return _as_clock_time(value)
    return " ".join(str(value).splitlines())


def _as_clock_time(since_midnight: timedelta) -> str:
    total_minutes, seconds = divmod(round(since_midnight.total_seconds()), 60)
    hours, minutes = divmod(total_minutes, 60)
    return f"{hours:02}:{minutes:02}:{seconds:02}"
