import pytest

from hazecast.times import HOUR, Period
from tests.support.aqi import A_DAY, index_of, index_of_series
from tests.support.data import steady


@pytest.mark.parametrize(
    ("values", "band"),
    [({"pm25": 5}, 1), ({"pm25": 5.4}, 2), ({"pm25": 30}, 3), ({"pm25": 5, "no2": 151}, 6)],
)
def test_the_index_is_the_worst_band(values, band):
    index = index_of("eu-2024", values)
    assert (index.aqi, index.category.level) == (band, band)


@pytest.mark.parametrize(("hours", "band"), [(17, None), (18, 4)])
def test_a_day_of_eighteen_hours_has_the_band_of_its_worst(hours, band):
    series = steady(A_DAY.start, hours, {"pm25": 3}) | {A_DAY.start: {"pm25": 60}}
    assert index_of_series("eu-2024", series).aqi == band


def test_an_hour_does_not_depend_on_the_one_before():
    series = {A_DAY.start: {"pm25": 60}, A_DAY.start + HOUR: {"pm25": 3}}
    assert index_of_series("eu-2024", series, Period.hour(A_DAY.start + HOUR)).aqi == 1
