from math import inf

from hazecast.forecast.silent_sensors import counts_for_area


def test_a_sensor_leaves_the_area_after_a_day_of_silence():
    assert counts_for_area([0, 24, 25, inf]) == [True, True, False, False]


def test_all_count_when_all_are_silent():
    assert counts_for_area([25, inf]) == [True, True]


def test_an_area_may_have_no_sensor_of_a_pollutant():
    assert counts_for_area([]) == []
