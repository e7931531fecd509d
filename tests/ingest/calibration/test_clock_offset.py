import pytest

from hazecast.times import HOUR
from hazecast_ingest.calibration.clock_offset import clock_offset_hours
from tests.support.colocation import DOUBLED, HOURS, NOISE, TRUTH


def delayed(series, hours):
    return {hour + hours * HOUR: value for hour, value in series.items()}


@pytest.mark.parametrize("late_hours", [0, 1, -8])
def test_a_clock_offset_is_found(late_hours):
    assert clock_offset_hours(delayed(DOUBLED, late_hours), TRUTH) == late_hours


def test_an_hour_in_which_the_reference_failed_does_not_hide_an_offset():
    assert clock_offset_hours(delayed(DOUBLED, 1), TRUTH | {HOURS[9]: 1289}) == 1


def test_series_that_have_nothing_in_common_have_no_offset():
    assert clock_offset_hours(NOISE, TRUTH) == 0
