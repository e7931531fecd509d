"""The period that each value of a file stands for."""

import pytest

from hazecast.errors import HazecastError
from tests.support.tables import HEADER, pm25_rows, timestamp


def test_quarter_hours_are_averaged(hazecast, write, stored):
    rows = "".join(f"TH1,2020-01-13 0{n // 4}:{n % 4 * 15:02},{n}\n" for n in range(6))
    hazecast("import", write("code,date,so2\n" + rows))
    assert list(stored().values()) == ["1.5", ""]


def test_a_logger_that_changes_its_step_loses_no_hour(load):
    seconds = [*range(0, 8 * 3600, 3600), *range(8 * 3600, 10 * 3600, 300), *range(36_000, 64_000, 3600)]
    assert load(HEADER + pm25_rows(seconds)) == [20] * 18


def test_each_quantity_has_its_own_step(load):
    rows = "".join(f"A,{timestamp(minutes=step)},{'' if step % 60 else 50},5\n" for step in range(0, 240, 5))
    assert load("站点,时间,PM2.5,温度\n" + rows) == [50, 5] * 4


@pytest.mark.parametrize("left", [(10, 95), (0, 60)])
def test_what_is_left_of_a_fine_series_is_no_hourly_one(read, left):
    rows = "".join(
        f"A,{timestamp(minutes=step)},{50 if step in left else ''},5\n" for step in range(0, 120, 5)
    )
    assert {row.interval_s for row in read("站点,时间,PM2.5,温度\n" + rows)} == {300}


@pytest.mark.parametrize(("minutes", "mean"), [([0], 21), ([10], 21), ([10, 20], 22), ([0, 30], 22)])
def test_a_few_corrected_samples_join_the_stored_ones(load, minutes, mean):
    load(HEADER + pm25_rows(range(0, 3600, 300)))
    assert load(HEADER + pm25_rows([60 * minute for minute in minutes], 32)) == [mean]


def test_corrections_that_are_scattered_over_hours_join_them(load):
    load(HEADER + pm25_rows(range(0, 16 * 3600, 300)))
    assert load(HEADER + pm25_rows(range(0, 16 * 3600, 7500), 32)) == [21, 20] * 8


def test_a_lone_sample_after_a_fine_series_is_no_hour(load):
    load(HEADER + pm25_rows(range(0, 3600, 300)))
    assert load(HEADER + pm25_rows([3600], 500)) == [20, "incomplete"]


@pytest.mark.parametrize(
    ("starts_s", "length_s", "interval_s"),
    [
        ((0, 3600, 7200), 300, 300),
        ((0, 360, 720), 360, 360),
        ((0, 3600), 3540, 3600),
        ((0, 120, 240, 360), 30, 120),
    ],
)
def test_a_stated_length_holds_unless_the_samples_are_close(read, starts_s, length_s, interval_s):
    rows = "".join(
        f"A,{timestamp(seconds=start_s)},{timestamp(seconds=start_s + length_s)},3\n" for start_s in starts_s
    )
    assert {row.interval_s for row in read("station,start,end,pm25\n" + rows)} == {interval_s}


def test_two_files_of_a_sensor_with_an_uneven_pace_share_an_hour(load):
    load(HEADER + pm25_rows(range(5, 1800, 145)))
    assert load(HEADER + pm25_rows(range(1890, 3600, 146))) == [20]


def test_a_sensor_keeps_to_no_hour(read):
    table = HEADER + pm25_rows([1023, 4623])
    assert [row.start for row in read(table, grade="sensor")] == ["01 00:17", "01 01:17"]
    with pytest.raises(HazecastError, match="--grade sensor"):
        read(table)
