from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazecast.measurements.flags import reading_flags
from hazecast.measurements.hourly_mean import Hour, Reading, average_hour
from tests.support.data import at

START = at("2026-06-01T10:00")


def series(quantity, values, *, interval_s=900, node=1, first_s=0):
    return [
        Reading(
            node,
            START + timedelta(seconds=first_s + index * interval_s),
            interval_s,
            {quantity: value},
            reading_flags({quantity: value}, "reference"),
        )
        for index, value in enumerate(values)
    ]


def test_an_hour_needs_three_quarters_of_its_samples():
    assert average_hour(series("pm25", [10] * 45, interval_s=60)) == Hour({"pm25": 10}, basis={"pm25": "raw"})
    assert average_hour(series("pm25", [10] * 44, interval_s=60)) == Hour(flags={"pm25": "incomplete"})


def test_a_sentinel_is_left_out_and_does_not_count_as_a_sample():
    assert average_hour(series("pm25", [20, -999, 40, 30])).values == {"pm25": 30}
    assert average_hour(series("pm25", [20, -999, 40])).flags == {"pm25": "sentinel"}
    assert average_hour(series("pm25", [-999] * 4)) == Hour(flags={"pm25": "sentinel"})
    assert average_hour(series("pm25", [20, -999, 40], interval_s=1350)).values == {"pm25": 30}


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


def test_a_sensor_does_not_dilute_the_reference_beside_it():
    reference = [each._replace(basis="reference") for each in series("pm25", [10] * 4, node=2)]
    hour = average_hour(series("pm25", [30] * 4) + reference)
    assert (hour.values, hour.basis) == ({"pm25": 10}, {"pm25": "reference"})


@given(
    st.sampled_from(["pm25", "wind_direction", "precipitation"]),
    st.lists(st.integers(0, 360), min_size=3, max_size=4),
)
def test_the_short_way_and_the_long_way_agree(quantity, values):
    plain = series(quantity, values)
    mixed = [plain[0]._replace(values=plain[0].values | {"battery": 3}), *plain[1:]]
    assert average_hour(plain).values == pytest.approx(average_hour(mixed).values, abs=2e-6)
