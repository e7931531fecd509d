from datetime import date
from decimal import Decimal
from fractions import Fraction
from math import ceil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazecast.aqi import STANDARDS, standard_for
from hazecast.aqi.area_aqi import area_index
from hazecast.aqi.station_aqi import period_index
from hazecast.aqi.united_states import nowcast
from hazecast.measurements.quantities import POLLUTANTS
from hazecast.times import HOUR, Period
from tests.support.data import BEIJING, CLEAN_AIR, at, steady

DAY = Period.day(date(2026, 6, 1), BEIJING)


def index_of(name, values, *, daily=False, monitored=None):
    standard = STANDARDS[name]
    inputs = {
        each: {standard.main_period(each, daily=daily): Decimal(str(value))} for each, value in values.items()
    }
    return standard.index(inputs, monitored or values, daily=daily)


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
        ("cn-2026", {"pm25": 600}, 500),
        ("cn-2026", {"pm25": -0.25}, 1),
        ("us-2024", {"pm25": 12.0}, 56),
        ("us-2024", {"pm25": 35.9}, 102),
        ("us-2024", {"pm25": 325.4}, 500),
        ("us-2024", {"pm25": 600}, 1047),
        ("eu-2024", {"pm25": 30}, 3),
        ("eu-2024", {"pm25": 5}, 1),
        ("eu-2024", {"pm25": 5.4, "no2": 151}, 6),
    ],
)
def test_daily_index(standard, values, aqi):
    assert index_of(standard, values, daily=True).aqi == aqi


def test_category_has_colour_and_advice_in_both_languages():
    category = index_of("cn-2012", {"pm25": 81}).category
    assert (category.name, category.colour) == ({"en": "Lightly polluted", "zh": "轻度污染"}, "#FF7E00")
    assert "Children" in category.advice["en"]
    assert "儿童" in category.advice["zh"]


def test_the_edition_changes_with_the_first_hour_of_march_2026():
    assert standard_for("cn", at("2026-02-28T23:00")).name == "cn-2012"
    assert standard_for("cn", at("2026-03-01T00:00")).name == "cn-2026"
    assert standard_for("cn-2012", at("2027-01-01")).name == "cn-2012"


@pytest.mark.parametrize(
    ("standard", "pm25", "aqi", "status"),
    [("cn-2012", 60, 82, "partial"), ("cn-2026", 60, None, "withheld"), ("cn-2026", 61, 101, "partial")],
)
def test_a_missing_pollutant(standard, pm25, aqi, status):
    index = index_of(standard, {"pm25": pm25}, monitored=["pm25", "o3"])
    assert (index.aqi, index.status, index.missing, list(index.sub_indices)) == (
        aqi,
        status,
        ("o3",),
        ["pm25"],
    )


def test_a_pollutant_that_is_not_monitored_blocks_nothing():
    index = index_of("cn-2026", {"pm25": 20, "pm10": 30})
    assert (index.aqi, index.status, index.not_monitored) == (30, "limited", ("so2", "no2", "co", "o3"))


def test_us_ozone_under_its_hourly_rows_has_no_sub_index():
    index = STANDARDS["us-2024"].index({"o3": {"1h": Decimal("19.62")}}, ["o3"], daily=False)
    assert (index.aqi, index.status) == (None, "unavailable")


@pytest.mark.parametrize(("standard", "aqi"), [("cn-2012", 109), ("cn-2026", 200)])
def test_sulphur_dioxide_past_its_hourly_row(standard, aqi):
    series = steady(DAY.start, 23, {"so2": 175}) | {DAY.end - HOUR: {"so2": 900}}
    assert period_index(STANDARDS[standard], series, Period.hour(DAY.end - HOUR), ["so2"]).aqi == aqi


def test_us_hourly_particles_go_through_the_nowcast():
    series = steady(DAY.start, 11, {"pm25": 50}) | {DAY.start + 11 * HOUR: {"pm25": 40}}
    index = period_index(STANDARDS["us-2024"], series, Period.hour(DAY.start + 11 * HOUR), ["pm25"])
    assert (str(index.inputs["pm25"]["nowcast"])[:4], index.aqi) == ("47.8", 131)
    assert period_index(STANDARDS["us-2024"], series, Period.hour(DAY.start), ["pm25"]).aqi is None


@pytest.mark.parametrize(("hours", "aqi"), [(19, None), (20, 80)])
def test_a_chinese_day_needs_twenty_hours(hours, aqi):
    assert (
        period_index(STANDARDS["cn-2026"], steady(DAY.start, hours, {"pm25": 50}), DAY, ["pm25"]).aqi == aqi
    )


@pytest.mark.parametrize(("hours", "o3", "aqi"), [(24, 130, 75), (12, 130, None), (12, 215, 150)])
def test_a_short_day_of_ozone_counts_only_over_the_limit(hours, o3, aqi):
    assert period_index(STANDARDS["cn-2026"], steady(DAY.start, hours, {"o3": o3}), DAY, ["o3"]).aqi == aqi


def test_ozone_windows_cross_midnight_in_the_us_alone():
    series = steady(DAY.start, 23, {"o3": 0}) | steady(DAY.end - HOUR, 8, {"o3": 153.036})  # 78 ppb
    assert period_index(STANDARDS["us-2024"], series, DAY, ["o3"]).aqi == 126
    assert period_index(STANDARDS["cn-2026"], series, DAY, ["o3"]).aqi == 10


def test_the_2012_day_counts_its_highest_ozone_hour():
    series = steady(DAY.start, 24, {"o3": 50}) | {DAY.start + 14 * HOUR: {"o3": 300}}
    assert period_index(STANDARDS["cn-2012"], series, DAY, ["o3"]).aqi == 150
    assert period_index(STANDARDS["cn-2026"], series, DAY, ["o3"]).aqi == 41


@pytest.mark.parametrize(("standard", "aqi"), [("cn-2026", 119), ("us-2024", 225), ("eu-2024", 6)])
def test_a_chinese_city_averages_concentrations_and_the_others_take_the_highest(standard, aqi):
    stations = [index_of(standard, CLEAN_AIR | {"pm25": value}) for value in (10, 150)]
    assert area_index(STANDARDS[standard], stations, daily=False).aqi == aqi


@given(
    st.sampled_from(list(STANDARDS)),
    st.sampled_from(POLLUTANTS),
    st.booleans(),
    st.lists(st.decimals(0, 3000, places=2), min_size=2, max_size=2),
)
def test_dirtier_air_never_has_a_lower_index(standard, pollutant, daily, pair):
    low, high = (index_of(standard, {pollutant: value}, daily=daily).aqi or 0 for value in sorted(pair))
    assert low <= high


@given(st.decimals(2, 4, places=3))
def test_interpolation_is_exact(co):
    assert index_of("cn-2012", {"co": co}, daily=True).aqi == 50 + ceil(25 * (Fraction(co) - 2))


@given(st.lists(st.decimals(0, 500, places=1), min_size=2, max_size=12))
def test_nowcast_lies_between_its_hours(hours):
    assert min(hours) <= nowcast(hours) <= max(hours)
