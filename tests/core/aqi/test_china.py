from fractions import Fraction
from math import ceil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazecast.aqi.standard import SubIndex
from hazecast.times import HOUR, Period
from tests.support.aqi import A_DAY, index_of, index_of_series
from tests.support.data import steady


@pytest.mark.parametrize(
    ("standard", "values", "aqi"),
    [
        ("cn-2012", {"pm25": 10}, 15),
        ("cn-2012", {"co": 1.9}, 48),
        ("cn-2012", {"co": 2.2}, 55),
        ("cn-2012", {"so2": 150}, 100),
        ("cn-2012", {"pm25": 60.4}, 82),
        ("cn-2012", {"pm25": 0}, 0),
        ("cn-2026", {"pm25": 60.4}, 100),
        ("cn-2026", {"pm25": 60.5}, 100),
        ("cn-2026", {"pm25": 61.5}, 102),
        ("cn-2026", {"pm25": 600}, 500),
        ("cn-2026", {"pm25": -0.25}, 1),
    ],
)
def test_daily_index(standard, values, aqi):
    assert index_of(standard, values, daily=True).aqi == aqi


@given(st.decimals(2, 4, places=3))
def test_interpolation_is_exact(co):
    assert index_of("cn-2012", {"co": co}, daily=True).aqi == 50 + ceil(25 * (Fraction(co) - 2))


def test_primary_pollutants_are_named_above_50_and_ties_are_all_named():
    assert index_of("cn-2026", {"pm25": 35, "pm10": 50}).primary == ()
    assert index_of("cn-2026", {"pm25": 60, "pm10": 120, "no2": 10}).primary == ("pm25", "pm10")


@pytest.mark.parametrize(("standard", "aqi"), [("cn-2012", 109), ("cn-2026", 200)])
def test_sulphur_dioxide_past_its_hourly_row(standard, aqi):
    last_hour = Period.hour(A_DAY.end - HOUR)
    series = steady(A_DAY.start, 23, {"so2": 175}) | {last_hour.start: {"so2": 900}}
    assert index_of_series(standard, series, last_hour).aqi == aqi


@pytest.mark.parametrize(("hours", "aqi"), [(19, None), (20, 80)])
def test_a_day_needs_twenty_hours(hours, aqi):
    assert index_of_series("cn-2026", steady(A_DAY.start, hours, {"pm25": 50})).aqi == aqi


@pytest.mark.parametrize(("hours", "o3", "aqi"), [(24, 130, 75), (12, 160, None), (12, 215, 150)])
def test_a_short_day_of_ozone_counts_only_over_the_limit(hours, o3, aqi):
    assert index_of_series("cn-2026", steady(A_DAY.start, hours, {"o3": o3})).aqi == aqi


def test_ozone_windows_do_not_cross_midnight():
    series = steady(A_DAY.start, 23, {"o3": 0}) | steady(A_DAY.end - HOUR, 8, {"o3": 153})
    assert index_of_series("cn-2026", series).aqi == 10


def test_the_2012_day_counts_its_highest_ozone_hour():
    series = steady(A_DAY.start, 24, {"o3": 50}) | {A_DAY.start + 14 * HOUR: {"o3": 300}}
    assert index_of_series("cn-2012", series).aqi == 150
    assert index_of_series("cn-2026", series).aqi == 41


@pytest.mark.parametrize(
    ("standard", "o3", "sub_index"),
    [
        ("cn-2012", 160, SubIndex(100, "8h")),
        ("cn-2012", 900, SubIndex(350, "1h")),
        ("cn-2026", 900, SubIndex(300, "8h")),
    ],
)
def test_a_steady_day_of_ozone_goes_by_its_hour_only_past_the_2012_row(standard, o3, sub_index):
    assert index_of_series(standard, steady(A_DAY.start, 24, {"o3": o3})).sub_indices["o3"] == sub_index
