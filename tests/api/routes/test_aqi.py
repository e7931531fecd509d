import csv
import io

import pytest

from hazecast.geo.station import Place
from hazecast.times import DAY, HOUR, MINUTE
from tests.support.api import NOON, client_for
from tests.support.data import CLEAN_AIR, steady, store_hours

GASES = ["so2", "no2", "co", "o3"]


@pytest.fixture
def client(database, clock):
    return client_for(database, clock)


def test_the_current_aqi_is_of_the_newest_hour_that_has_ended(any_database, database, client):
    store_hours(database, {"Roof": {NOON - HOUR: CLEAN_AIR | {"pm25": 69}, NOON: CLEAN_AIR}})
    reply = client.get("/v1/stations/roof/aqi").json()
    expected = {
        "id": "Roof",
        "start": "2026-06-10T11:00:00+08:00",
        "end": "2026-06-10T12:00:00+08:00",
        "aqi": 109,
        "category": "Lightly polluted",
        "category_zh": "轻度污染",
        "primary": ["pm25"],
        "standard": "cn-2026",
        "status": "complete",
        "stale": False,
        "simulated": False,
    }
    assert {name: reply[name] for name in expected} == expected
    assert reply["pollutants"]["co"] == {"value": 0.5, "unit": "mg/m³", "period": "1h", "sub_index": 5}
    assert client.get("/v1/stations/roof/aqi?standard=cn-2012").json()["aqi"] == 93
    assert client.get("/v1/stations/roof/aqi?lang=zh").json()["category"] == "轻度污染"


def test_an_old_hour_is_given_and_marked_as_stale(database, client, clock):
    store_hours(database, {"roof": {NOON: CLEAN_AIR}})
    clock.now = NOON + 3 * HOUR + MINUTE
    reply = client.get("/v1/stations/roof/aqi").json()
    assert (reply["aqi"], reply["stale"]) == (20, True)
    assert client.get("/v1/aqi").json()["city"]["stale"] is True
    assert client.get("/readyz").json()["data_stale"] is True


def test_a_station_without_data_has_no_index(client, hazecast):
    hazecast("station", "add", "US Post")
    for reply in (client.get("/v1/stations/US%20Post/aqi").json(), client.get("/v1/aqi").json()["city"]):
        assert (reply["aqi"], reply["status"]) == (None, "unavailable")
        assert (reply["start"], reply["stale"]) == (None, True)
    assert client.get("/v1/stations/US%20Post/forecast").json()["code"] == "no_forecast"


def test_missing_is_told_from_not_monitored(any_database, database, client):
    particles_only = {NOON - HOUR: {"pm25": 50.0, "pm10": 60.0}}
    store_hours(
        database,
        {
            "cheap": particles_only,
            "faulty": {NOON - 9 * DAY: CLEAN_AIR} | particles_only,
            "refitted": {NOON - 40 * DAY: CLEAN_AIR} | particles_only,
        },
    )
    cheap, faulty, refitted = client.get("/v1/aqi").json()["stations"]
    for station in (cheap, refitted):
        assert (station["aqi"], station["status"], station["not_monitored"]) == (80, "limited", GASES)
    assert (faulty["aqi"], faulty["category"]) == (None, None)
    assert (faulty["status"], faulty["missing"]) == ("withheld", GASES)
    assert faulty["pollutants"]["pm25"]["sub_index"] == 80


def test_the_city_leaves_out_silent_stations_and_waits_for_half_of_the_others(database, client):
    ten_o_clock = NOON - 2 * HOUR
    store_hours(
        database,
        {
            "early": steady(ten_o_clock, 2, {"pm25": 20}),
            "b": {ten_o_clock: {"pm25": 50}},
            "c": {ten_o_clock: {"pm25": 80}},
            "dead": {NOON - DAY: {"pm25": 500}},
        },
        simulated=True,
    )
    city = client.get("/v1/aqi").json()["city"]
    assert (city["aqi"], city["stations"], city["start"]) == (80, 3, "2026-06-10T10:00:00+08:00")
    assert (city["stale"], city["simulated"]) == (False, True)


def test_geojson_has_the_longitude_first_and_no_geometry_without_coordinates(database, client):
    hour = {NOON - HOUR: CLEAN_AIR}
    store_hours(database, {Place("east", None, 39.9, 116.5): hour, "lost": {NOON - DAY: CLEAN_AIR}})
    east, lost = client.get("/v1/aqi?format=geojson").json()["features"]
    assert (east["geometry"]["coordinates"], east["properties"]["stale"]) == ([116.5, 39.9], False)
    assert (lost["geometry"], lost["properties"]["stale"]) == (None, True)


def test_csv_keeps_a_name_as_text_and_a_missing_value_empty(database, client):
    store_hours(database, {Place("east", "=HYPERLINK(1)"): {NOON - HOUR: {"pm25": 10}}})
    [row] = csv.DictReader(io.StringIO(client.get("/v1/aqi?format=csv").text))
    assert (row["name"], row["pm25"], row["o3"], row["stale"]) == ("'=HYPERLINK(1)", "10.0", "", "false")
