"""Wind directions are averaged as vectors."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazecast.measurements.wind import mean_direction


def test_north_is_zero():
    assert mean_direction([350, 10], [1, 1]) == 0
    assert mean_direction([360], [1]) == 0


def test_opposite_winds_have_no_direction_unless_one_lasts_longer():
    assert mean_direction([90, 270], [1, 1]) is None
    assert mean_direction([90, 270], [1, 2]) == 270


@given(st.integers(0, 359), st.integers(0, 89))
def test_the_mean_of_two_winds_lies_halfway_between_them(middle, spread):
    directions = [(middle - spread) % 360, (middle + spread) % 360]
    assert mean_direction(directions, [1, 1]) == pytest.approx(middle)
