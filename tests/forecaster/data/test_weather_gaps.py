"""Gaps in a station's weather are filled from outside, at the station's own level."""

import numpy as np
import pytest

from hazecast.measurements.quantities import WEATHER
from hazecast_forecaster.data.weather_gaps import fill_weather_gaps

GAP = np.nan


def filled(quantity, measured, outside, known_hours=None):
    arrays = np.full((2, 1, len(measured), len(WEATHER)), np.nan, np.float32)
    column = WEATHER.index(quantity)
    arrays[:, 0, :, column] = measured, outside
    fill_weather_gaps(*arrays, known_hours=len(measured) if known_hours is None else known_hours)
    return arrays[0, 0, :, column].tolist()


@pytest.mark.parametrize(
    ("quantity", "measured", "outside", "expected"),
    [
        ("pressure", [1020, 1021, GAP, GAP, 1024], [900, 901, 902, 903, 904], [1020, 1021, 1022, 1023, 1024]),
        ("temperature", [13, GAP, 15], [10, 11, 12], [13, 14, 15]),
        ("dew_point", [-2, GAP], [0, 1], [-2, -1]),
        ("humidity", [10, GAP], [40, 20], [10, 0]),
        ("wind_speed", [*[1.9] * 6, GAP, GAP], [*[3.9] * 6, 8, 0], [*[1.9] * 6, 4, 0]),
        # One gust says nothing of how exposed the station is.
        ("wind_speed", [9, GAP], [1, 2], [9, 2]),
        ("precipitation", [5, GAP], [1, 0], [5, 0]),
    ],
)
def test_a_gap_follows_the_outside_course_at_the_stations_level(quantity, measured, outside, expected):
    assert filled(quantity, measured, outside) == pytest.approx(expected)


def test_a_station_without_the_instrument_takes_the_outside_values():
    assert filled("pressure", [GAP, GAP], [900, 901]) == [900, 901]


def test_a_first_gap_is_matched_by_later_hours_only_if_the_forecast_may_see_them():
    measured, outside = [GAP, GAP, 1022], [900, 901, 902]
    assert filled("pressure", measured, outside) == [1020, 1021, 1022]
    assert filled("pressure", measured, outside, known_hours=2) == [900, 901, 1022]


def test_a_pressure_that_cannot_be_matched_stays_missing():
    np.testing.assert_equal(filled("pressure", [1020, GAP], [GAP, 901]), [1020, GAP])
    assert filled("temperature", [13, GAP], [GAP, 11]) == [13, 11]
