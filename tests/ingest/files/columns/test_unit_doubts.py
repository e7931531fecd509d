"""A unit is assumed only where the values allow it."""

import pytest

from hazecast.errors import HazecastError
from tests.support.tables import CHINA_HOUR_BEGINNING, timestamp


def table_of(heading, values, station="A"):
    rows = "".join(f"{station},{timestamp(hours=hour)},{value}\n" for hour, value in enumerate(values))
    return f"station,time,{heading}\n{rows}"


@pytest.mark.parametrize(
    ("quantity", "values", "unit", "first_value"),
    [
        ("no2", [0.02, 0, -999, 0.03], "ppm", 37.6),
        ("so2", [0.004], "mg/m3", 4),
        ("pm10", [0.08, 0.1, 0.15], "mg/m3", 80),
        ("temperature", [50, 41, 59, 62], "F", 10),
        ("temperature", [283.15, 284, 285], "K", 10),
        ("humidity", [0.4, 0.5, 0.6], "fraction", 40),
        ("pressure", [101.3, 101.2, 101.1], "kPa", 1013),
        ("pressure", [101300, 101200, 101100], "Pa", 1013),
    ],
)
def test_implausible_values_stop_the_import_and_name_the_option(read, quantity, values, unit, first_value):
    table = table_of(quantity, values)
    with pytest.raises(HazecastError, match=f"--unit {quantity}={unit}"):
        read(table)
    assert read(table, units={quantity: unit})[0].value == pytest.approx(first_value)


@pytest.mark.parametrize(
    ("quantity", "values"),
    [("so2", [0.3, 0.6, 0.1]), ("no2", [0, 0, 0]), ("pm25", [0.2, 0.4, 3]), ("temperature", [38, 44, 49])],
)
def test_clean_or_hot_air_is_no_reason_to_stop(read, quantity, values):
    assert [row.value for row in read(table_of(quantity, values))] == values


def test_a_stated_unit_that_cannot_be_right_gets_a_warning(hazecast, write):
    printed = hazecast("import", write(table_of("CO (ug/m3)", [0.8, 0.9, 1.1])), *CHINA_HOUR_BEGINNING).out
    assert "At A, co is near 0.0009 mg/m³, which is implausible" in printed


def test_one_station_in_another_unit_gets_a_warning(hazecast, write):
    path = write(table_of("no2", [30, 40, 50]) + table_of("no2", [0.02, 0.03, 0.04], station="B"))
    assert "At B, no2 is near 0.03" in hazecast("import", path, *CHINA_HOUR_BEGINNING).out


def test_an_option_that_the_file_overrules_gets_a_warning(hazecast, write):
    path = write(table_of("no2 (ppb)", [30]))
    assert "does not apply" in hazecast("import", path, *CHINA_HOUR_BEGINNING, "--unit", "no2=ug/m3").out
