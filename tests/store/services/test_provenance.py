"""Only figures that rest on simulated readings are labelled as simulated."""

import pytest

from hazecast.times import DAY, HOUR
from tests.support.api import Clock, client_for
from tests.support.data import NODE, at, deliver, exported, report, store_hours

FIRST_DAY = at("2026-05-01")
THIRD_DAY = FIRST_DAY + 2 * DAY


@pytest.fixture
def get(database):
    """Each request has an application of its own, so that no remembered reply is served."""
    clock = Clock(THIRD_DAY + DAY)
    return lambda path: client_for(database, clock).get(f"/v1/{path}").raise_for_status().json()


def varying_hours(count):
    return {FIRST_DAY + hour * HOUR: {"pm25": 35 + hour % 7} for hour in range(count)}


def simulate_third_day(database, hazecast, station_id):
    hazecast("station", "add", station_id)
    hazecast("node", "place", NODE, station_id, "--since", "2015-01-01")
    moments = [THIRD_DAY + (quarter + 0.5) * HOUR / 4 for quarter in range(96)]
    deliver(database, [report(moment, {"pm25": 80 + moment.hour}, simulated=True) for moment in moments])


def city_labels(get):
    return {
        "site": get("site")["simulated"],
        "current": get("aqi")["city"]["simulated"],
        "analysis": get("analysis")["simulated"],
        "first day": get("history?start=2026-05-01&end=2026-05-02")["simulated"],
        "third day": get("history?start=2026-05-03")["simulated"],
        "first report": get("report?period=2026-05-01")["simulated"],
        "third report": get("report?period=2026-05-03")["places"][0]["simulated"],
    }


@pytest.mark.parametrize("station_id", ["hall", "pole"])
def test_a_simulated_sensor_labels_no_figure_of_references(station_id, any_database, database, hazecast, get):
    store_hours(database, {"hall": varying_hours(72)})
    simulate_third_day(database, hazecast, station_id)
    assert not any(city_labels(get).values())
    assert not get("stations/hall/aqi")["simulated"]
    assert get(f"stations/{station_id}/latest")["simulated"]
    assert get(f"stations/{station_id}/aqi")["simulated"] == (station_id == "pole")


@pytest.mark.parametrize("station_id", ["roof", "pole"])
def test_in_a_sensor_network_it_labels_only_its_own_time(station_id, database, hazecast, get, tmp_path):
    store_hours(database, {"roof": varying_hours(24)}, grade="sensor")
    simulate_third_day(database, hazecast, station_id)
    real = [name for name, simulated in city_labels(get).items() if not simulated]
    assert real == ["first day", "first report"]
    simulated_days = {
        row["start"][:10]
        for row in exported(hazecast, tmp_path)
        if "simulated" in row["flags"] and row["value"]
    }
    assert simulated_days == {"2026-05-03"}


def test_real_files_after_an_undone_simulated_one_are_not_labelled(any_database, database, hazecast, get):
    store_hours(database, {"hall": varying_hours(72)}, simulated=True)
    assert all(city_labels(get).values())
    hazecast("imports", "undo", 1)
    store_hours(database, {"hall": varying_hours(72)})
    assert not any(city_labels(get).values())
