"""Finding a table's header and its separator, whatever title lines stand above it."""

import csv
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

from hazecast.errors import HazecastError
from hazecast_ingest.files.formats.cell_text import SEPARATORS, are_blank
from hazecast_ingest.files.formats.csv_table import Table
from hazecast_ingest.files.formats.table_source import TableSource
from hazecast_ingest.files.formats.text_encoding import open_lines, wrong_encoding_error
from hazecast_ingest.files.headings.heading import Header, Heading, heading_key
from hazecast_ingest.files.headings.unit_row import is_unit_row, with_units_from_row
from hazecast_ingest.files.read_report import ReadReport

MAX_TITLE_LINES = 100
MAX_TITLE_CHARS = 1_000


class UnknownHeaderError(HazecastError):
    """The file is readable, but it is not the kind of table that was expected."""


def open_table(
    source: TableSource, is_header: Callable[[Header], bool], expected: str, encoding: str | None
) -> Table:
    """Find the first line that `is_header` accepts, and return the table that begins there.

    `expected` describes that header to the user if there is none. It follows the words "It needs".
    """
    if source.is_sheet:
        encoding = "utf-8"
    lines_above: list[str] = []
    # A layout may name its publisher's encoding, but only the header tells the layout. So bytes that cannot
    # be decoded are let through here. They are refused when the rows are read.
    with open_lines(source, encoding, errors="replace") as lines:
        for line in islice(lines, MAX_TITLE_LINES + 1):
            for separator in _separators_in(line):
                table = _table_headed_by(line, separator, lines_above, source, encoding)
                if is_header(table.header):
                    return _with_unit_row(table, line_below=next(lines, ""))
            lines_above.append(line)
    if any("\N{REPLACEMENT CHARACTER}" in line for line in lines_above):
        raise wrong_encoding_error(source, encoding)
    raise UnknownHeaderError(f"{source.name} has no header that Hazecast knows. It needs {expected}.")


def _separators_in(line: str) -> list[str]:
    """List the separators that a line may use. A line without any is one cell of a file with commas."""
    return [separator for separator in SEPARATORS if separator in line] or [","]


def _table_headed_by(
    line: str, separator: str, lines_above: Sequence[str], source: TableSource, encoding: str | None
) -> Table:
    """Make the table that the source would hold if this line were its header."""
    title_lines = [title_line[:MAX_TITLE_CHARS] for title_line in lines_above]
    cells = _split_line(line, separator)
    headings = [Heading.parse(cell) for cell in _without_blank_end(cells)]
    return Table(
        source=source,
        encoding=encoding,
        separator=separator,
        title_lines=title_lines,
        header=Header(headings, _parse_titles(title_lines, separator)),
        header_line=len(lines_above) + 1,
        header_cell_count=len(cells),
        unit_row=None,
        report=ReadReport(source.name),
    )


def _parse_titles(title_lines: Sequence[str], separator: str) -> dict[str, list[str]]:
    """Return the filled cells of each title line by the key of its first cell."""
    titles = {}
    for line in title_lines:
        first_cell, *other_cells = _without_blank_end(_split_line(line, separator)) or [""]
        titles[heading_key(first_cell)] = [cell.strip() for cell in other_cells if cell.strip()]
    return titles


def _with_unit_row(table: Table, line_below: str) -> Table:
    """Move the units into the headings, if the line under the header holds them."""
    cells = _split_line(line_below, table.separator)
    filled_cells = _without_blank_end(cells)
    if not is_unit_row(table.headings, filled_cells):
        return table
    header = Header(with_units_from_row(table.headings, filled_cells), table.header.titles)
    return replace(table, header=header, unit_row=cells)


def _split_line(line: str, separator: str) -> list[str]:
    """Split one line into cells. A line that is not valid CSV has none, as it can only be a title."""
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


def _without_blank_end(cells: Sequence[str]) -> list[str]:
    kept = list(cells)
    while kept and are_blank(kept[-1:]):
        kept.pop()
    return kept
