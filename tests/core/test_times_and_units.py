from decimal import Decimal

import pytest

from hazecast.errors import HazecastError
from hazecast.measurements.units import conversion


@pytest.mark.parametrize(
    ("quantity", "value", "unit", "expected"),
    [
        ("co", "1200", "µg/m³", 1.2),
        ("no2", "5.3", "ppb", 9.964),
        ("co", "1", "PPM", 1.145),
        ("pm25", "9", "ug m-3", 9),
        ("temperature", "212", "°F", 100),
        ("temperature", "5", "℃", 5),
    ],
)
def test_units(quantity, value, unit, expected):
    assert float(conversion(quantity, unit).apply(Decimal(value))) == pytest.approx(expected)


def test_an_unknown_unit_is_refused_by_name():
    with pytest.raises(HazecastError, match="'ppb' is not a unit of pm25"):
        conversion("pm25", "ppb")
