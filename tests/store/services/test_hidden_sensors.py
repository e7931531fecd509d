"""An import says when a sensor's values will not be shown."""

NOTICE = "Only reference instruments count at hall"


def test_importing_a_sensors_file_beside_a_reference_says_that_it_is_not_shown(hazecast, tmp_path):
    def imported(station, column, grade):
        path = tmp_path / "hours.csv"
        path.write_text(
            f"station,time,{column}\n{station},2026-01-01 01:00,20\n{station},2026-01-01 02:00,21\n"
        )
        return hazecast("import", path, "--timezone", "UTC", "--stamp", "start", "--grade", grade).out

    assert NOTICE not in imported("hall", "pm25", "reference")
    assert NOTICE not in imported("hall", "temperature", "sensor")
    assert "Only reference" not in imported("pole", "pm25", "sensor")
    said = imported("hall", "pm25", "sensor")
    assert NOTICE in said
    assert "import --station" in said
