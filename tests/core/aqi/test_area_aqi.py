import pytest

from hazecast.aqi import STANDARDS
from hazecast.aqi.area_aqi import area_index, area_period_aqi
from hazecast.times import Period
from tests.support.aqi import A_DAY, index_of
from tests.support.data import CLEAN_AIR

CHINA = STANDARDS["cn-2026"]


@pytest.mark.parametrize(("standard", "aqi"), [("cn-2026", 119), ("us-2024", 225), ("eu-2024", 6)])
def test_a_chinese_city_averages_concentrations_and_the_others_take_the_highest(standard, aqi):
    stations = [index_of(standard, CLEAN_AIR | {"pm25": value}) for value in (10, 150)]
    assert area_index(STANDARDS[standard], stations, daily=False).aqi == aqi


def test_the_worst_station_of_each_pollutant_can_be_left_out():
    stations = [
        index_of("cn-2026", {"pm25": 300, "pm10": 20}),
        index_of("cn-2026", {"pm25": 35, "pm10": 400}),
    ]
    index = area_index(CHINA, stations, daily=False, without_worst=True)
    assert (index.inputs["pm25"], index.inputs["pm10"]) == ({"1h": 35}, {"1h": 20})
    assert area_index(CHINA, stations[:1], daily=False, without_worst=True).aqi is None


def test_a_pollutant_is_missing_for_an_area_if_a_station_monitors_it_and_none_has_it():
    stations = [index_of("cn-2026", {"pm25": 20}), index_of("cn-2026", {}, monitored=["pm25", "o3"])]
    aqi = area_period_aqi(CHINA, stations, Period.hour(A_DAY.start))
    assert (aqi.index.status, aqi.index.missing) == ("withheld", ("o3",))
    assert aqi.station_count == 1
