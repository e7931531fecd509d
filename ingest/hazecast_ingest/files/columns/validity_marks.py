"""Flagging the values that a column of marks calls invalid."""

from collections.abc import Collection, Sequence

from hazecast.measurements.flags import Flag
from hazecast_ingest.files.columns.export_flags import SUPERSEDED, kept_flag
from hazecast_ingest.files.columns.validity_codes import means_valid
from hazecast_ingest.files.columns.value_parser import FlaggedValue
from hazecast_ingest.files.formats.cell_text import plain_text
from hazecast_ingest.files.formats.chunk import group_rows
from hazecast_ingest.files.formats.csv_table import Table
from hazecast_ingest.files.layouts.layout import Layout


class MarkReader:
    """Reads the marks that belong to one column of values."""

    def __init__(self, table: Table, layout: Layout, marks_position: int | None) -> None:
        """`marks_position` is None where the marks have no column to themselves, and so no heading."""
        self._table = table
        self._layout = layout
        self._heading_key = "" if marks_position is None else table.headings[marks_position].full_key

    def flag_values(self, values: list[float | None], marks: Sequence[str], lines: Sequence[int]) -> bool:
        """Replace each invalid value in the list by a flagged one, and tell whether there was any."""
        rows_by_mark = group_rows(marks)
        marks_in_column = {plain_text(mark) for mark in rows_by_mark}
        has_flagged = False
        for mark, rows in rows_by_mark.items():
            # The mark of an empty cell does not have to be understood.
            filled_rows = [row for row in rows if values[row] is not None]
            if not filled_rows:
                continue
            text = plain_text(mark)
            if self._layout.own_flags and SUPERSEDED in text:
                # A later import replaced these values, and reading the export must not bring them back.
                for row in filled_rows:
                    values[row] = None
                continue
            with self._table.errors_at(lines[filled_rows[0]]):
                flag = self._flag_for(text, marks_in_column)
            if flag:
                _flag_rows(values, filled_rows, flag)
                has_flagged = True
        return has_flagged

    def _flag_for(self, mark: str, marks_in_column: Collection[str]) -> Flag | None:
        if self._layout.own_flags:
            return kept_flag(mark)
        if self._layout.valid_marks:
            is_valid = not mark or mark in map(plain_text, self._layout.valid_marks)
        else:
            is_valid = means_valid(mark, self._heading_key, marks_in_column)
        return None if is_valid else "source"


def _flag_rows(values: list[float | None], rows: Sequence[int], flag: Flag) -> None:
    """Flag the values in these rows. One that its own cell has flagged keeps that flag."""
    for row in rows:
        value = values[row]
        if value is not None and not isinstance(value, FlaggedValue):
            values[row] = FlaggedValue(value, flag)
