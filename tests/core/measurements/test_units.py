"""Units are recognised in their usual spellings, and converted to each quantity's own."""

from decimal import Decimal

import pytest

from hazecast.errors import HazecastError
from hazecast.measurements.quantities import QUANTITIES, UNITS
from hazecast.measurements.units import Conversion, conversion, is_unit_of


@pytest.mark.parametrize(
    ("quantity", "value", "unit", "expected"),
    [
        ("co", "1200", "µg/m³", 1.2),
        ("no2", "5.3", "ppb", 9.964),
        ("co", "1", "PPM", 1.145),
        ("pm25", "9", "ug m-3", 9),
        ("pm25", "0.009", "毫克每立方米", 9),
        ("temperature", "212", "°F", 100),
        ("temperature", "5", "℃", 5),
        ("wind_speed", "36", "km/h", 10),
    ],
)
def test_a_value_is_converted_to_the_unit_of_its_quantity(quantity, value, unit, expected):
    assert float(conversion(quantity, unit).apply(Decimal(value))) == pytest.approx(expected)


@pytest.mark.parametrize("quantity", QUANTITIES)
def test_the_unit_that_hazecast_writes_is_read_back_unchanged(quantity):
    assert conversion(quantity, UNITS[quantity]) == Conversion()


def test_an_unknown_unit_is_refused_by_name():
    assert not is_unit_of("pm25", "ppb")
    with pytest.raises(HazecastError, match=r"'ppb' is not a unit of pm25 .* one of: ug/m3, mg/m3\."):
        conversion("pm25", "ppb")
