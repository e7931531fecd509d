"""The flags of a single reading."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazecast.measurements.flags import is_sound_at_any_grade, reading_flags
from hazecast.measurements.quantities import QUANTITIES, is_possible


@pytest.mark.parametrize(
    ("quantity", "value", "of_reference", "of_sensor"),
    [
        ("pm25", -0.5, None, None),
        ("pm25", 999.8, None, None),
        ("pm25", 999.9, None, "saturated"),
        ("pm10", 2000, None, "saturated"),
        ("pm25", 1050, None, None),
        ("pm10", 9999, "sentinel", "sentinel"),
        ("pm25", -999, "sentinel", "sentinel"),
        ("pm25", 5001, "out_of_range", "out_of_range"),
        ("temperature", -100, "out_of_range", "out_of_range"),
    ],
)
def test_each_grade_has_its_limits(quantity, value, of_reference, of_sensor):
    assert reading_flags({quantity: value}, "reference").get(quantity) == of_reference
    assert reading_flags({quantity: value}, "sensor").get(quantity) == of_sensor


def test_what_a_file_said_goes_before_the_checks():
    flags = reading_flags({"pm25": 6000, "o3": 5}, "reference", source_flags={"pm25": "source"})
    assert flags == {"pm25": "source"}


def test_maintenance_hides_every_flag_but_those_of_values_that_are_no_measurements():
    values = {"pm25": 1200, "pm10": 9999, "o3": 5, "humidity": 200}
    assert reading_flags(values, "sensor", in_maintenance=True) == {
        "pm25": "maintenance",
        "pm10": "sentinel",
        "o3": "maintenance",
        "humidity": "out_of_range",
    }


@given(st.sampled_from(QUANTITIES), st.floats(-100, 6000))
def test_a_value_that_is_sound_at_any_grade_is_possible_and_has_no_flag(quantity, value):
    values = {quantity: value}
    has_flag = reading_flags(values, "reference") or reading_flags(values, "sensor")
    assert is_sound_at_any_grade(values) == (is_possible(quantity, value) and not has_flag)
