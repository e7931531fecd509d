"""Telling daily values from hours with gaps."""

import openpyxl
import pytest

from hazecast.errors import HazecastError
from tests.support.tables import HEADER, pm25_rows


def test_a_daily_station_does_not_take_the_hours_of_its_sheet_with_it(read):
    book = openpyxl.Workbook()
    for sheet, more in ((book.active, ""), (book.create_sheet(), pm25_rows([0, 86_400], station="C"))):
        for line in (HEADER + pm25_rows([0, 3600]) + more).splitlines():
            sheet.append(line.split(","))
    with pytest.raises(HazecastError, match="4: this station has daily values"):
        read(book)


def test_a_station_that_lost_most_hours_is_not_daily(read):
    assert len(read(HEADER + pm25_rows([3 * 3600, 27 * 3600], station="B") + pm25_rows([0, 3600]))) == 4
