"""Telling the interval of a file's series from the steps between its timestamps."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazecast.measurements.sampling_interval import (
    intervals_from_runs,
    is_daily,
    is_hourly,
    reconcile_intervals,
    steady_pace,
    usual_interval,
)
from hazecast.times import HOUR, MINUTE

START = datetime(2024, 1, 1, tzinfo=UTC)


def at_minutes(minutes):
    return [START + minute * MINUTE for minute in minutes]


def at_hours(hours):
    return [START + hour * HOUR for hour in hours]


def run_intervals_in_minutes(minutes):
    intervals = intervals_from_runs(at_minutes(minutes), [minute // 60 for minute in minutes])
    if intervals is None:
        return None
    return [interval // MINUTE for interval in intervals]


@pytest.mark.parametrize(
    ("hours", "expected"),
    [
        ([0, 24, 48], True),
        ([0, 23, 47, 96], True),  # The clocks change, and a day is missing.
        ([0, 21, 48, 69], True),  # The time of day drifts.
        ([0, 1, 2, 26], False),
        ([0, 14, 28], False),
        ([0], False),
    ],
)
def test_daily_values_are_told_from_hours_with_gaps(hours, expected):
    assert is_daily(at_hours(hours)) is expected


def test_a_series_is_plainly_hourly_after_six_steps_at_the_same_minute():
    assert is_hourly(at_hours(range(7)))
    assert not is_hourly(at_hours(range(6)))
    assert not is_hourly(at_hours([*range(7), 7.5]))


@pytest.mark.parametrize(
    ("minutes", "expected"),
    [
        ([0], None),
        ([0, 5, 15, 25, 35], 5 * MINUTE),
        ([0, 1, *range(15, 300, 15)], 15 * MINUTE),
        ([0, 180, 360], HOUR),
        ([0, 2.5, 4.75, 7.5], timedelta(seconds=150)),
    ],
)
def test_the_usual_interval_is_the_shortest_common_step(minutes, expected):
    assert usual_interval(at_minutes(minutes)) == expected


@pytest.mark.parametrize(
    ("minutes", "expected"),
    [([0, 10, 20, 40], 10 * MINUTE), ([0, 10, 20], None), ([0, 5, 30, 70], None)],
)
def test_a_pace_needs_three_steps_of_which_half_keep_to_it(minutes, expected):
    assert steady_pace(at_minutes(minutes)) == expected


@pytest.mark.parametrize(
    ("minutes", "inferred", "expected"),
    [
        ([0], None, 5 * MINUTE),
        ([0, 30], 30 * MINUTE, 5 * MINUTE),
        ([0, 60], HOUR, HOUR),
        (range(0, 105, 15), 15 * MINUTE, 15 * MINUTE),
        ([0, 1], MINUTE, MINUTE),
    ],
)
def test_a_few_values_join_the_five_minute_series_around_them(minutes, inferred, expected):
    assert reconcile_intervals(at_minutes(minutes), inferred, nearby=5 * MINUTE) == expected


def test_five_equal_steps_are_no_run():
    assert run_intervals_in_minutes(range(0, 30, 5)) is None


def test_the_interval_follows_a_logger_that_changes_its_step():
    minutes = [*range(0, 480, 60), *range(480, 600, 5), *range(600, 1080, 60)]
    assert run_intervals_in_minutes(minutes) == [60] * 8 + [5] * 24 + [60] * 8


def test_gaps_that_repeat_for_less_than_six_hours_are_no_new_step():
    minutes = [*range(0, 120, 5), *range(120, 240, 15)]
    assert set(run_intervals_in_minutes(minutes)) == {5}


def test_a_short_burst_after_hourly_values_gets_its_own_interval():
    minutes = [*range(0, 480, 60), 540, 555, 570, 585]
    assert run_intervals_in_minutes(minutes) == [60] * 8 + [15] * 4


@given(st.lists(st.sampled_from([1, 5, 15, 60, 90]), max_size=8))
def test_all_the_times_of_an_hour_get_one_interval_of_at_most_an_hour(run_steps):
    minutes = list(range(0, 420, 60))
    for step in run_steps:
        minutes += [minutes[-1] + step * count for count in range(1, 8)]
    intervals = run_intervals_in_minutes(minutes)
    hours_with_intervals = {
        (minute // 60, interval) for minute, interval in zip(minutes, intervals, strict=True)
    }
    assert len(hours_with_intervals) == len({minute // 60 for minute in minutes})
    assert max(intervals) <= 60
