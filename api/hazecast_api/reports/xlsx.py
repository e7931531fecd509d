"""A report as an Excel workbook, with one sheet for each table.

Importing this module loads openpyxl, which is slow, so callers import it only when a workbook is asked for.
"""

import io
from collections.abc import Sequence

from openpyxl import Workbook
from openpyxl.cell import Cell as SheetCell
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from hazecast.i18n.catalog import Language
from hazecast_api.reports import layout
from hazecast_api.reports.tables import FIRST_DARK_LEVEL, Cell, ColouredAqi, ReportTable, Share
from hazecast_api.schemas.reports import Report

_PLACE_COLUMN_WIDTH_CHARS = 26
_COLUMN_WIDTH_CHARS = 15
_BOLD = Font(bold=True)
_BLACK = Font(color="000000")
_WHITE = Font(color="FFFFFF")


def as_workbook(report: Report, language: Language) -> bytes:
    """Return the content of an .xlsx file."""
    # A write-only sheet takes its rows in order and keeps none in memory. Its layout must be set first.
    workbook = Workbook(write_only=True)
    title = layout.title(report, language)
    notes = layout.notes(report, language)
    for table in layout.tables(report, language, days_as_calendar=False):
        _fill_sheet(workbook.create_sheet(table.title), title, notes, table)
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


def _fill_sheet(sheet: Worksheet, title: str, notes: Sequence[str], table: ReportTable) -> None:
    """Write a table under the report's title and notes, so that a sheet that is copied out keeps them."""
    top_rows = [
        [_bold_cell(sheet, title)],
        *([_sheet_cell(sheet, note)] for note in notes),
        [],
        [_bold_cell(sheet, heading) for heading in table.header],
    ]
    # These rows and the column of places stay in view when the table is scrolled.
    sheet.freeze_panes = f"B{len(top_rows) + 1}"
    sheet.column_dimensions["A"].width = _PLACE_COLUMN_WIDTH_CHARS
    for column_number in range(2, len(table.header) + 1):
        sheet.column_dimensions[get_column_letter(column_number)].width = _COLUMN_WIDTH_CHARS
    for top_row in top_rows:
        sheet.append(top_row)
    for row in table.rows:
        sheet.append([_sheet_cell(sheet, cell) for cell in row])


def _bold_cell(sheet: Worksheet, text: str) -> SheetCell:
    sheet_cell = _sheet_cell(sheet, text)
    sheet_cell.font = _BOLD
    return sheet_cell


def _sheet_cell(sheet: Worksheet, cell: Cell) -> SheetCell:
    sheet_cell = WriteOnlyCell(sheet)
    match cell:
        case ColouredAqi():
            sheet_cell.value = cell.aqi
            sheet_cell.fill = PatternFill("solid", fgColor=cell.category.colour.removeprefix("#"))
            sheet_cell.font = _WHITE if cell.category.level >= FIRST_DARK_LEVEL else _BLACK
        case Share():
            sheet_cell.value = cell.value
            sheet_cell.number_format = "0.0%"
        case str():
            sheet_cell.value = cell
            # Otherwise a name that begins with = would be stored as a formula.
            sheet_cell.data_type = "s"
        case _:
            sheet_cell.value = cell
    return sheet_cell
