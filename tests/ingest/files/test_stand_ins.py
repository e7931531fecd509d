"""What a station is known as follows from all that its stand-ins hold."""

import pytest

from hazecast_store.services import stations
from tests.support.data import exported, store_hours
from tests.support.series import hourly_series


@pytest.mark.parametrize("simulated_hour", [0, 1])
def test_a_simulated_row_keeps_its_label_among_real_ones(database, hazecast, tmp_path, simulated_hour):
    lines = ["station,start,end,quantity,value,unit,flags"]
    for hour in (0, 1):
        flags = "simulated" if hour == simulated_hour else ""
        lines.append(f"a,2026-06-01T0{hour}:00+08:00,2026-06-01T0{hour + 1}:00+08:00,pm25,10,µg/m³,{flags}")
    path = tmp_path / "mixed.csv"
    path.write_text("\n".join(lines), encoding="utf-8")
    hazecast("import", path)
    assert "simulated" in exported(hazecast, tmp_path)[simulated_hour]["flags"]


def test_a_station_whose_imports_are_graded_as_reference_later_becomes_an_assessment_station(
    database, hazecast
):
    store_hours(database, {"a": hourly_series("pm25", [10])}, grade="sensor")
    for grade, role in (("reference", "assessment"), ("sensor", "supplementary")):
        hazecast("node", "set", "import:a/sensor", "--grade", grade)
        with database.read() as connection:
            assert stations.get(connection, "a").role == role
