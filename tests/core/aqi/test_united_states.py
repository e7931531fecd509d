from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazecast.aqi import STANDARDS
from hazecast.aqi.standard import SubIndex
from hazecast.aqi.united_states import nowcast
from hazecast.measurements.units import MASS_PER_VOLUME
from hazecast.times import HOUR, Period
from tests.support.aqi import A_DAY, index_of, index_of_series
from tests.support.data import steady


def sub_index_of(gas, means_ppb):
    means = {period: ppb * MASS_PER_VOLUME[gas] for period, ppb in means_ppb.items()}
    return STANDARDS["us-2024"].sub_index(gas, means, daily=False)


@pytest.mark.parametrize(("pm25", "aqi"), [(9.09, 50), (12.0, 56), (35.9, 102), (325.4, 500), (600, 1047)])
def test_daily_index_is_of_the_truncated_mean_and_has_no_cap(pm25, aqi):
    assert index_of("us-2024", {"pm25": pm25}, daily=True).aqi == aqi


@pytest.mark.parametrize(
    ("means_ppb", "sub_index"),
    [
        ({"1h": 124}, None),
        ({"1h": 125}, SubIndex(101, "1h")),
        ({"8h": 71, "1h": 125}, SubIndex(101, "8h")),
        ({"8h": 78, "1h": 162}, SubIndex(147, "1h")),
        ({"8h": 250, "1h": 250}, SubIndex(300, "8h")),
    ],
)
def test_ozone_takes_the_higher_of_its_two_columns(means_ppb, sub_index):
    assert sub_index_of("o3", means_ppb) == sub_index


@pytest.mark.parametrize(
    ("means_ppb", "sub_index"),
    [
        ({"1h": 185, "24h": 400}, SubIndex(150, "1h")),
        ({"1h": 700}, SubIndex(200, "1h")),
        ({"1h": 700, "24h": 304}, SubIndex(200, "1h")),
        ({"1h": 700, "24h": 604}, SubIndex(300, "24h")),
    ],
)
def test_sulphur_dioxide_passes_200_only_by_its_daily_mean(means_ppb, sub_index):
    assert sub_index_of("so2", means_ppb) == sub_index


def test_hourly_particles_go_through_the_nowcast():
    noon = A_DAY.start + 11 * HOUR
    series = steady(A_DAY.start, 11, {"pm25": 50}) | {noon: {"pm25": 40}}
    index = index_of_series("us-2024", series, Period.hour(noon))
    assert round(index.inputs["pm25"]["nowcast"], 2) == Decimal("47.85")
    assert index.aqi == 131


@pytest.mark.parametrize(
    ("hours", "expected"), [([8, 8, None, None], None), ([None, 8, None, 8], 8), ([0, 0], 0), ([0, 30], 20)]
)
def test_the_nowcast_needs_two_recent_hours_and_at_most_halves_each_weight(hours, expected):
    assert nowcast([None if value is None else Decimal(value) for value in hours]) == expected


@given(st.lists(st.decimals(0, 500, places=1), min_size=2, max_size=12))
def test_the_nowcast_lies_between_its_hours(hours):
    assert min(hours) <= nowcast(hours) <= max(hours)


def test_ozone_windows_cross_midnight():
    ppb_78 = 153.036
    series = steady(A_DAY.start, 23, {"o3": 0}) | steady(A_DAY.end - HOUR, 8, {"o3": ppb_78})
    assert index_of_series("us-2024", series).aqi == 126
