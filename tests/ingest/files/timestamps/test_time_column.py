"""Dates, times, ranges of time and zones."""

import pytest

from tests.support.tables import HEADER


@pytest.mark.parametrize(
    ("columns", "cells", "start"),
    [
        ("时间", "2024-01-01 00:00-01:00", "01 00:00"),
        ("时间", "2024/1/1 23:00~24:00", "01 23:00"),
        ("日期,时段", "2024-01-01,9:00-10:00", "01 09:00"),
        ("时间", "2024-01-01T00:00-01:00", "01 08:00"),
        ("时间", "2024-01-01 00:00-05:00", "01 12:00"),
        ("时间", "2024年1月1日 13时00分", "01 12:00"),
        ("时间", "2024年01月01日13点", "01 12:00"),
        ("时间", "2024/1/1 下午1:00", "01 12:00"),
        ("时间", "2024/1/1 1", "01 00:00"),
        ("时间", "2024-01-01 00:59:59", "01 00:00"),
        ("时间", "2024-01-01 00:59", "01 00:00"),
        ("日期,时", "2024-01-01,2", "01 01:00"),
        ("日期,时间", "2024-01-01,2024-01-02 00:00", "01 23:00"),
        ("日期,时间", "2024-01-01,1899-12-30 05:00", "01 04:00"),
    ],
)
def test_stamps_that_end_their_hour_or_give_both_ends(read, columns, cells, start):
    assert read(f"站点,{columns},PM2.5\nA,{cells},3\n", stamp="end") == [(start, 3600, "pm25", 3)]


@pytest.mark.parametrize(
    ("stamps", "starts"),
    [
        (["01 04:00-05:00", "01 05:00-05:00"], ["01 17:00", "01 18:00"]),
        (["01T04:00:00-05:00", "01T04:30:00-05:00"], ["01 17:00", "01 17:30"]),
        (["01 04:00:00-05:00"], ["01 17:00"]),
    ],
)
def test_an_offset_that_stays_is_no_end_of_a_period(read, stamps, starts):
    rows = "".join(f"A,2024-01-{text},1\n" for text in stamps)
    assert [row.start for row in read(HEADER + rows)] == starts


def test_the_hour_that_comes_twice_in_local_time(hazecast, write, stored):
    rows = "".join(f"TH1,2020-10-25 0{hour}:00,{value}\n" for value, hour in enumerate([0, 1, 1, 2]))
    hazecast("import", write("code,date,no2\n" + rows), "--timezone", "Europe/London")
    assert {start[11:13]: value for (_, start, _), value in stored().items()} == {
        "07": "0.0",
        "08": "1.0",
        "09": "2.0",
        "10": "3.0",
    }
