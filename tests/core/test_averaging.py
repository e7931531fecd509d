from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazecast.averaging import Reading, average_hour
from tests.support.data import at

START = at("2026-06-01T10:00")


def series(quantity, values, *, interval_s=900, node=1, first_s=0):
    return [
        Reading(node, START + timedelta(seconds=first_s + index * interval_s), interval_s, {quantity: value})
        for index, value in enumerate(values)
    ]


def test_an_hour_needs_three_quarters_of_its_samples():
    assert average_hour(series("pm25", [10] * 45, interval_s=60)) == ({"pm25": 10}, {})
    assert average_hour(series("pm25", [10] * 44, interval_s=60)) == ({}, {"pm25": "incomplete"})


def test_a_sentinel_is_left_out_and_does_not_count_as_a_sample():
    assert average_hour(series("pm25", [20, -999, 40, 30])).values == {"pm25": 30}
    assert average_hour(series("pm25", [20, -999, 40])).flags == {"pm25": "incomplete"}
    assert average_hour(series("pm25", [-999] * 4)) == ({}, {"pm25": "out_of_range"})


def test_small_negatives_stay():
    assert average_hour(series("pm25", [-0.25, 0.25], interval_s=1800)).values == {"pm25": 0}


def test_wind_direction_is_a_vector_and_rain_a_sum():
    assert average_hour(series("wind_direction", [350, 10, 340, 20])).values == {"wind_direction": 0}
    assert average_hour(series("wind_direction", [90, 270], interval_s=1800)).values == {}
    two_gauges = series("precipitation", [1, 2, 0, 0]) + series("precipitation", [1, 4, 0, 0], node=2)
    assert average_hour(two_gauges).values == {"precipitation": 4}


def test_a_node_swapped_within_the_hour_leaves_no_gap():
    readings = series("pm25", [10, 10]) + series("pm25", [20, 20], node=2, first_s=1800)
    assert average_hour(readings).values == {"pm25": 15}


def test_two_nodes_in_the_same_half_hour_do_not_make_an_hour():
    assert average_hour(series("pm25", [10, 10]) + series("pm25", [20, 20], node=2)).values == {}


def test_rain_is_not_counted_twice_where_two_gauges_overlap():
    gauges = [series("precipitation", [0.1] * 40, interval_s=60, node=n, first_s=1200 * n) for n in (0, 1)]
    assert average_hour(gauges[0] + gauges[1]).values == {"precipitation": 6}


def test_a_complete_node_is_not_diluted_by_a_stray_sample():
    assert average_hour(series("pm25", [10] * 4) + series("pm25", [900], node=2)).values == {"pm25": 10}


def test_a_change_of_interval_weights_by_time():
    readings = series("pm25", [10], interval_s=1800) + series("pm25", [20] * 30, interval_s=60, first_s=1800)
    assert average_hour(readings).values == {"pm25": 15}


@given(st.lists(st.floats(0, 1000), min_size=9, max_size=12), st.randoms())
def test_the_mean_does_not_depend_on_the_order_of_arrival(values, random):
    readings = series("pm25", values, interval_s=300)
    hour = average_hour(readings)
    random.shuffle(readings)
    assert average_hour(readings) == hour
    assert hour.values["pm25"] == pytest.approx(sum(values) / len(values), abs=1e-6)
