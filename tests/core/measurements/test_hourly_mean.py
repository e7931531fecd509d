"""The rule for hourly values: coverage, weights, wind, rain, and which nodes count."""

from datetime import timedelta
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazecast.measurements.flags import reading_flags
from hazecast.measurements.hourly_mean import Hour, Reading, Withheld, average_by_quantity, average_hour
from hazecast.measurements.sample_weights import seconds_covered
from tests.support.data import at

START = at("2026-06-01T10:00")


def series(quantity, values, *, interval_s=900, node=1, first_s=0):
    """Make one node's readings of one quantity, evenly spaced from `first_s` seconds into the hour."""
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
    reference = [reading._replace(basis="reference") for reading in series("pm25", [10] * 4, node=2)]
    hour = average_hour(series("pm25", [30] * 4) + reference)
    assert (hour.values, hour.basis) == ({"pm25": 10}, {"pm25": "reference"})


def test_no_readings_give_an_empty_hour():
    assert average_hour([]) == Hour()


def test_the_mean_of_flagged_measurements_is_withheld_and_not_lost():
    readings = [reading._replace(flags={"pm25": "maintenance"}) for reading in series("pm25", [10, 20, 30])]
    hour = average_hour(readings)
    assert (hour.values, hour.flags, hour.withheld) == ({}, {"pm25": "maintenance"}, {"pm25": Withheld(20)})


def test_flagged_winds_that_cancel_have_no_mean_to_withhold():
    winds = series("wind_direction", [90, 270], interval_s=1800)
    readings = [reading._replace(flags={"wind_direction": "source"}) for reading in winds]
    assert average_hour(readings) == Hour(flags={"wind_direction": "source"})


def test_a_flag_is_not_blamed_for_an_hour_that_would_be_incomplete_anyway():
    assert average_hour(series("pm25", [20, -999])).flags == {"pm25": "incomplete"}


def test_an_hour_that_is_calibrated_only_in_part_is_raw():
    readings = series("pm25", [10] * 4)
    calibrated = [reading._replace(calibrated={"pm25"}) for reading in readings]
    assert average_hour(calibrated).basis == {"pm25": "calibrated"}
    assert average_hour(readings[:1] + calibrated[1:]).basis == {"pm25": "raw"}


@st.composite
def readings_of_one_node(draw):
    """Draw an hour of one node at one interval, which the fast path takes if it is covered."""
    interval_s = draw(st.sampled_from([300, 300 / 7, 675, 900, 1800, 3600, 86_400]))
    hour_count = max(int(3600 / interval_s), 1)
    count = draw(st.integers(hour_count * 2 // 3, hour_count))
    names = st.sampled_from(["pm25", "wind_speed", "wind_direction", "precipitation", "battery"])
    quantities = draw(st.lists(names, min_size=1, max_size=3, unique=True))
    basis = draw(st.sampled_from(["reference", "raw"]))
    calibrated = draw(st.sampled_from([(), ("pm25",)]))
    numbers = st.floats(0, 360) | st.sampled_from([0.0, 90.0, 270.0])
    step_s = interval_s * draw(st.sampled_from([1, 1, 0.8, 0.1]))
    readings = []
    for index in range(count):
        observed_at = START + timedelta(seconds=index * step_s)
        values = {quantity: draw(numbers) for quantity in quantities}
        readings.append(Reading(1, observed_at, interval_s, values, basis=basis, calibrated=calibrated))
    return readings


@given(readings_of_one_node())
def test_the_fast_path_gives_exactly_what_the_general_rule_gives(readings):
    assert average_hour(readings) == average_by_quantity(readings)


def test_a_burst_weighs_no_more_than_the_minute_that_it_falls_in():
    burst = [reading._replace(interval_s=60) for reading in series("pm25", [152] * 250, interval_s=0.02)]
    hour = average_hour(series("pm25", [42] * 60, interval_s=60) + burst)
    assert hour.values["pm25"] == pytest.approx((59 * 42 + 152) / 60, abs=0.01)
    assert average_hour(burst) == Hour(flags={"pm25": "incomplete"})


@pytest.mark.parametrize(("minutes", "values"), [(44, {}), (45, {"pm25": 10})])
def test_a_node_that_sends_faster_than_it_declares_covers_only_the_time_that_it_ran(minutes, values):
    readings = series("pm25", [10] * 2 * minutes, interval_s=30)
    assert average_hour([reading._replace(interval_s=60) for reading in readings]).values == values


@pytest.mark.parametrize(("interval_s", "jitter_s"), [(60, 14), (1, 1)])
def test_jitter_changes_neither_coverage_nor_weights(interval_s, jitter_s):
    random = Random(0)
    count = 2700 // interval_s
    readings = [
        reading._replace(
            observed_at=reading.observed_at + timedelta(seconds=random.randint(-jitter_s, jitter_s))
        )
        for reading in series("pm25", [10, 20, 60] * (count // 3), interval_s=interval_s)
    ]
    assert average_hour(readings).values == {"pm25": 30}


def test_the_rain_of_a_burst_is_all_counted_even_in_the_hour_of_a_swap():
    burst = [reading._replace(interval_s=1800) for reading in series("precipitation", [1] * 5, interval_s=1)]
    after_swap = series("precipitation", [2, 2], node=2, first_s=1800)
    assert average_hour(burst + after_swap).values == {"precipitation": 9}


@pytest.mark.parametrize("average", [average_hour, average_by_quantity])
def test_calm_samples_cover_their_time_but_have_no_direction(average):
    calm = {"wind_speed": 0, "wind_direction": 0}
    breeze = {"wind_speed": 4, "wind_direction": 170}
    readings = [
        Reading(1, START + timedelta(minutes=15 * index), 900, values)
        for index, values in enumerate([calm, calm, calm, breeze])
    ]
    assert average(readings).values == {"wind_speed": 1, "wind_direction": 170}
    assert average(readings[:3]) == Hour({"wind_speed": 0}, basis={"wind_speed": "raw"})


def test_a_calm_is_seen_when_speed_and_direction_come_in_readings_of_their_own():
    readings = series("wind_speed", [0, 0, 0, 4]) + series("wind_direction", [0, 0, 0, 170])
    assert average_hour(readings).values["wind_direction"] == 170


def test_an_early_sample_covers_its_own_interval_where_a_pause_follows():
    # The second sample is 40 s early, and reaches 20 s into the pause before the third.
    assert seconds_covered([0, 20, 100], [60, 60, 60]) == [40, 40, 60]
    assert seconds_covered([0, 20, 70], [60, 60, 60]) == [35, 35, 60]
    assert seconds_covered([0, 20, 60], [60, 60, 60]) == [30, 30, 60]
