from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazecast.errors import HazecastError
from hazecast.times import (
    EARLIEST,
    HOUR,
    LATEST,
    Period,
    days_ending_between,
    hour_start,
    hours_between,
    local_text,
    parse_time,
    parse_zone,
)
from tests.support.data import BEIJING, at

MOMENTS = st.integers(int(EARLIEST.timestamp()), int(LATEST.timestamp()) - 1).map(
    lambda seconds: datetime.fromtimestamp(seconds, UTC)
)
LORD_HOWE = ZoneInfo("Australia/Lord_Howe")
# The clocks of Lord Howe shift by half an hour each year, and those of Caracas did in 2007 and 2016.
ZONES = st.sampled_from(
    ["Asia/Shanghai", "Asia/Kathmandu", "America/Denver", "UTC", LORD_HOWE.key, "America/Caracas"]
).map(ZoneInfo)


def test_hours_follow_a_half_hour_zone():
    assert hour_start(at("2026-01-01T00:10Z"), ZoneInfo("Asia/Kolkata")) == at("2025-12-31T23:30Z")


@given(MOMENTS, ZONES)
def test_a_moment_lies_in_the_hour_that_is_found_for_it(moment, zone):
    start = hour_start(moment, zone)
    assert start <= moment < start + HOUR


@given(MOMENTS, MOMENTS, ZONES)
def test_all_hours_and_days_of_a_zone_begin_whole_hours_apart(one, other, zone):
    day = Period.day(other.date(), zone)
    for start in (hour_start(other, zone), day.start, day.end):
        assert not (start - hour_start(one, zone)) % HOUR


def test_hours_and_days_keep_to_standard_time_where_the_clocks_shift_by_half_an_hour():
    day = Period.day(date(2026, 10, 4), LORD_HOWE)
    assert day == Period(at("2026-10-04T00:00+10:30"), at("2026-10-05T00:30+11:00"))
    assert days_ending_between(day.start, at("2026-10-05T00:15+11:00"), LORD_HOWE) == []


def test_a_day_has_23_hours_when_the_clocks_go_forward():
    day = Period.day(date(2026, 3, 8), ZoneInfo("America/Denver"))
    assert (day.end - day.start, day.is_day) == (23 * HOUR, True)


def test_only_whole_hours_are_listed():
    starts = hours_between(at("2026-01-01T15:00"), at("2026-01-01T17:59"))
    assert starts == [at("2026-01-01T15:00"), at("2026-01-01T16:00")]


def test_only_whole_days_are_listed():
    days = days_ending_between(at("2026-01-01T15:00"), at("2026-01-03T23:00"), BEIJING)
    assert [day.start for day in days] == [at("2026-01-01"), at("2026-01-02")]
    assert Period.covering(days) == Period(at("2026-01-01"), at("2026-01-03"))


def test_a_time_without_an_offset_is_the_citys():
    assert parse_time("2026-03-01T08:00", BEIJING) == at("2026-03-01T00:00Z")


@given(MOMENTS, ZONES)
def test_a_time_that_is_written_is_read_back(moment, zone):
    assert parse_time(local_text(moment, zone), BEIJING) == moment


@pytest.mark.parametrize("text", ["yesterday", "0001-01-01", "9999-12-31T23:59-12:00"])
def test_a_bad_time_is_named(text):
    with pytest.raises(HazecastError, match=text):
        parse_time(text, BEIJING)


@pytest.mark.parametrize(
    ("name", "offset_hours"),
    [("Asia/Shanghai", 8), ("UTC+8", 8), ("gmt-05:00", -5), ("+0800", 8), ("UTC", 0)],
)
def test_a_zone_is_a_name_or_an_offset(name, offset_hours):
    assert at("2026-01-01").astimezone(parse_zone(name)).utcoffset() == offset_hours * HOUR


def test_no_zone_stays_none():
    assert parse_zone(None) is None


@pytest.mark.parametrize("name", ["Beijing", "", "Asia", "UTC+25", "UTC+5:30"])
def test_a_bad_zone_is_named_as_it_was_typed(name):
    with pytest.raises(HazecastError) as error:
        parse_zone(name)
    assert str(error.value).startswith(f"{name!r} is not a time zone.")
