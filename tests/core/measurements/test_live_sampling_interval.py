"""The interval of a radio node, and of a logger without a fixed pace, is told from its samples' times."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazecast.measurements.sampling_interval import inferred_live_interval_s, uneven_logger_interval_s

START = datetime(2026, 6, 1, tzinfo=UTC)


def times_at(seconds):
    return [START + timedelta(seconds=second) for second in seconds]


@given(st.integers(1, 3900), st.integers(2, 30))
def test_a_steady_pace_is_the_interval(interval_s, count):
    assert inferred_live_interval_s(times_at(range(0, count * interval_s, interval_s))) == interval_s


def test_one_outage_is_not_the_interval():
    assert inferred_live_interval_s(times_at([*range(0, 600, 60), *range(3000, 3600, 60)])) == 60


def test_bursts_count_by_the_pause_between_them():
    seconds = []
    for burst_start in range(0, 3600, 300):
        seconds += range(burst_start, burst_start + 10)
    assert inferred_live_interval_s(times_at(seconds)) == 291


@pytest.mark.parametrize("seconds", [[], [0], [0, 0], [0, 7200]])
def test_no_interval_is_made_up_without_a_usable_gap(seconds):
    assert inferred_live_interval_s(times_at(seconds)) is None


@pytest.mark.parametrize(
    ("minutes", "interval_s"),
    [
        # Eight samples share the 53 minutes between them, and the five that the last one covers.
        ([1, 4, 12, 19, 31, 38, 46, 54], 58 * 60 / 8),
        # Of the gap of 32 minutes, only three usual intervals count.
        ([1, 4, 12, 19, 51], 38 * 60 / 5),
        ([0, 5, 15, 25, 30, 40, 45, 55], None),
        ([1, 4, 12, 19], None),
    ],
)
def test_only_a_logger_without_a_pace_covers_the_time_between_its_samples(minutes, interval_s):
    times = times_at(minute * 60 for minute in minutes)
    assert uneven_logger_interval_s(times, usual_s=300) == pytest.approx(interval_s)
