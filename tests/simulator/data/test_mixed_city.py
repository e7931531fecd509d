"""The demo's city of references and cheap nodes."""

from statistics import mean

import pytest

from hazecast.times import DAY, HOUR
from hazecast_simulator.data.mixed_city import mixed_city
from tests.support.data import BEIJING, at

NOW = at("2026-07-01T04:00Z")


@pytest.fixture(scope="module")
def city():
    return mixed_city(NOW, BEIJING)


@pytest.fixture(scope="module")
def hours_by_id(city):
    return {place.id: hours for place, hours in city.items()}


def test_every_station_says_that_it_is_simulated(city):
    assert all(place.name.endswith("(simulated)") for place in city)


def test_a_cheap_sensor_reads_more_in_damp_air_than_a_reference_does(hours_by_id):
    def ratio_when(is_wanted):
        return mean(
            values["pm25"] / hours_by_id["centre"][hour]["pm25"]
            for hour, values in hours_by_id["market"].items()
            if is_wanted(values["humidity"])
        )

    assert ratio_when(lambda humidity: humidity > 80) > 1.2 * ratio_when(lambda humidity: humidity < 50)


def test_one_node_is_silent_one_is_stuck_and_one_stands_in_a_plume(hours_by_id):
    last_hour = NOW - HOUR
    assert max(hours_by_id["school"]) == NOW - 6 * HOUR
    assert hours_by_id["depot"][last_hour]["pm25"] == hours_by_id["depot"][last_hour - DAY]["pm25"]
    assert hours_by_id["kiln"][last_hour]["pm25"] > hours_by_id["clinic"][last_hour]["pm25"] + 100
