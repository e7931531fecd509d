"""Hourly values load into arrays in the order that was asked for."""

import numpy as np
import pytest

from hazecast.measurements.hourly_mean import Hour
from hazecast.times import HOUR
from hazecast_store.tables import hourly_arrays, hourly_values
from tests.support.data import at

START = at("2026-06-01T00:00")
pytestmark = pytest.mark.usefixtures("any_database")


def test_each_value_has_its_place_and_its_own_basis(database):
    hours = {
        (7, START): Hour({"pm25": 0, "o3": 5}, basis={"pm25": "calibrated", "o3": "reference"}),
        (7, START + HOUR): Hour(flags={"pm25": "incomplete"}),
        (3, START + HOUR): Hour({"pm25": 9, "o3": 8}, basis={"pm25": "reference", "o3": "raw"}),
        (3, START + 2 * HOUR): Hour({"pm25": 99}, basis={"pm25": "reference"}),
    }
    with database.write() as connection:
        hourly_values.add_hours(connection, hours)
        arrays = hourly_arrays.load(connection, [7, 3], START, START + 2 * HOUR, ("o3", "pm25"))

    np.testing.assert_array_equal(arrays.values_of("pm25"), [[0, np.nan], [np.nan, 9]])
    np.testing.assert_array_equal(arrays.values_of("o3"), [[5, np.nan], [np.nan, 8]])
    assert arrays.is_stored.tolist() == [[True, True], [False, True]]
    assert arrays.is_reference[0, 0].tolist() == [True, False]
    assert arrays.is_reference[1, 1].tolist() == [False, True]


def test_a_station_without_hours_is_missing_and_not_zero(database):
    with database.read() as connection:
        arrays = hourly_arrays.load(connection, [1], START, START + 3 * HOUR, ("pm25",))
    np.testing.assert_array_equal(arrays.values, np.full((1, 3, 1), np.nan), strict=True)
    assert not arrays.is_stored.any()
