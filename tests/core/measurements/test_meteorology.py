import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazecast.measurements.meteorology import dew_point_c, relative_humidity_percent

temperatures = st.floats(-40, 50)


def test_humidity_is_the_ratio_of_tabulated_vapour_pressures():
    # Water's saturation vapour pressure is 1,228 Pa at 10 °C and 2,339 Pa at 20 °C.
    assert relative_humidity_percent(20.0, 10.0) == pytest.approx(100 * 1228 / 2339, abs=0.1)
    assert dew_point_c(20.0, 100 * 1228 / 2339) == pytest.approx(10, abs=0.03)


@given(temperatures)
def test_saturated_air_is_at_its_dew_point(temperature_c):
    assert dew_point_c(temperature_c, 100.0) == pytest.approx(temperature_c, abs=1e-9)


@given(temperatures, st.floats(1, 100))
def test_each_formula_undoes_the_other(temperature_c, humidity_percent):
    dew_point = dew_point_c(temperature_c, humidity_percent)
    assert relative_humidity_percent(temperature_c, dew_point) == pytest.approx(humidity_percent)
