from datetime import date
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from hazecast.errors import HazecastError
from hazecast.geo.station import Place, checked_place
from hazecast.measurements.units import conversion
from hazecast.times import HOUR, Period, days_ending_between, hour_start, parse_time
from tests.support.data import BEIJING, at


def test_hours_follow_a_half_hour_zone():
    assert hour_start(at("2026-01-01T00:10Z"), ZoneInfo("Asia/Kolkata")) == at("2025-12-31T23:30Z")


def test_a_day_when_the_clocks_change():
    day = Period.day(date(2026, 3, 8), ZoneInfo("America/Denver"))
    assert (day.end - day.start, day.is_day) == (23 * HOUR, True)


def test_only_whole_days_are_listed():
    days = days_ending_between(at("2026-01-01T15:00"), at("2026-01-03T23:00"), BEIJING)
    assert [day.start for day in days] == [at("2026-01-01"), at("2026-01-02")]


@pytest.mark.parametrize("text", ["yesterday", "0001-01-01", "9999-12-31T23:59-12:00"])
def test_a_bad_time_is_named(text):
    with pytest.raises(HazecastError, match=text):
        parse_time(text, BEIJING)


@pytest.mark.parametrize(
    ("quantity", "value", "unit", "expected"),
    [
        ("co", "1200", "µg/m³", 1.2),
        ("no2", "5.3", "ppb", 9.964),
        ("co", "1", "PPM", 1.145),
        ("pm25", "9", "ug m-3", 9),
        ("temperature", "212", "°F", 100),
        ("temperature", "5", "℃", 5),
    ],
)
def test_units(quantity, value, unit, expected):
    assert float(conversion(quantity, unit).apply(Decimal(value))) == pytest.approx(expected)


def test_an_unknown_unit_is_refused_by_name():
    with pytest.raises(HazecastError, match="'ppb' is not a unit of pm25"):
        conversion("pm25", "ppb")


def test_coordinates_of_zero_are_unknown():
    assert checked_place("roof", None, 0, 0) == Place("roof")


@pytest.mark.parametrize("station_id", ["=1+1", "a/b", "", "a\nb", "x" * 65])
def test_a_station_id_is_safe_in_urls_and_spreadsheets(station_id):
    with pytest.raises(HazecastError, match="cannot be a station id"):
        checked_place(station_id)
