"""An import that would replace many stored values stops, shows the difference, and asks."""

import io

import pytest

from tests.support.data import listed
from tests.support.tables import CHINA_HOUR_BEGINNING, HEADER, pm25_rows

TWO_DAYS_S = 48 * 3600
HOURS = range(0, TWO_DAYS_S, 3600)


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def import_rows(hazecast, write, monkeypatch):
    """Stores two days of 50 at station A, and returns a function that imports further rows."""
    monkeypatch.setenv("HAZECAST_QUALITY_CHECKS", "false")

    def run(rows, *options, code=0):
        return hazecast("import", write(HEADER + rows), *CHINA_HOUR_BEGINNING, *options, code=code)

    run(pm25_rows(HOURS, 50))
    return run


def test_many_replacements_stop_the_import_and_nothing_is_stored(any_database, import_rows, hazecast, stored):
    error = import_rows(pm25_rows(HOURS, 7, station="new") + pm25_rows(HOURS, 80), code=1).err
    assert "would replace 48 stored values" in error
    assert "from 50.0 to 80.0 µg/m³; at line 50, 50.0 becomes 80.0" in error
    assert "--replace" in error
    assert "--grade sensor" in error
    assert set(stored().values()) == {"50.0"}
    assert [station["id"] for station in listed(hazecast, "station", "list")] == ["A"]


def test_replace_lets_a_script_do_it(import_rows, stored):
    assert "from 50.0 to 80.0" in import_rows(pm25_rows(HOURS, 80), "--replace").out
    assert set(stored().values()) == {"80.0"}


@pytest.mark.parametrize(("answer", "code", "value"), [("y", 0, "80.0"), ("n", 1, "50.0"), ("", 1, "50.0")])
def test_a_person_is_asked(import_rows, stored, monkeypatch, answer, code, value):
    monkeypatch.setattr("sys.stdin", Terminal(f"{answer}\n"))
    assert "Replace them?" in import_rows(pm25_rows(HOURS, 80), code=code).err
    assert set(stored().values()) == {value}


def test_a_dry_run_shows_the_difference(import_rows):
    printed = import_rows(pm25_rows(HOURS, 80), "--dry-run").out
    assert "from 50.0 to 80.0" in printed
    assert "--replace" in printed


def test_a_few_corrections_and_a_sensor_beside_the_reference_need_no_consent(import_rows):
    assert "20 corrected" in import_rows(pm25_rows(HOURS[:20], 80)).out
    assert "48 new" in import_rows(pm25_rows(HOURS, 90), "--grade", "sensor").out


def test_minutes_that_would_take_the_place_of_stored_hours_count_too(import_rows):
    ten_minutes = range(0, TWO_DAYS_S, 600)
    assert "would replace 48 stored values" in import_rows(pm25_rows(ten_minutes, 80), code=1).err
    assert "288 new" in import_rows(pm25_rows(ten_minutes, 51)).out
