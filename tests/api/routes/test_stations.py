import pytest

from hazecast.geo.station import Place
from hazecast.times import DAY, HOUR
from tests.support.api import Clock, client_for
from tests.support.data import CLEAN_AIR, at, store_hours

NOON = at("2026-06-10T12:00")
WEST = Place("west", None, 39.9, 116.3)
MIDDLE = Place("middle", None, 39.9, 116.35)
EAST = Place("east", None, 39.9, 116.5)
NEAR_WEST = "/v1/nearest?lat=39.9&lon=116.31"


@pytest.fixture
def client(database):
    return client_for(database, Clock(NOON))


def test_a_station_that_was_added_is_listed(client, hazecast):
    hazecast("station", "add", "US Post", "--lat", 41.8, "--lon", 123.4)
    station = {"id": "US Post", "name": "US Post", "latitude": 41.8, "longitude": 123.4, "simulated": False}
    station |= {
        "role": "supplementary",
        "role_is_set": False,
        "district": None,
        "basis": None,
        "retired_at": None,
    }
    assert client.get("/v1/stations").json() == {"stations": [station], "next_cursor": None}


def test_an_empty_list_has_its_headings_in_csv(client):
    assert (
        client.get("/v1/stations?format=csv").text.strip()
        == "id,name,latitude,longitude,simulated,role,role_is_set,district,basis,retired_at"
    )


def test_a_station_names_its_neighbours_nearest_first(database, client):
    store_hours(database, {place: {NOON - HOUR: CLEAN_AIR} for place in (WEST, MIDDLE, EAST)})
    station = client.get("/v1/stations/EAST").json()
    assert (station["id"], station["neighbours"], station["has_forecast"]) == (
        "east",
        ["middle", "west"],
        False,
    )


def test_nearest_passes_over_a_stale_station_and_one_whose_index_is_withheld(database, client):
    store_hours(
        database,
        {
            WEST: {NOON - DAY: CLEAN_AIR},
            MIDDLE: {NOON - DAY: CLEAN_AIR, NOON - HOUR: {"o3": 40}},
            EAST: {NOON - HOUR: CLEAN_AIR},
        },
    )
    nearest = client.get(NEAR_WEST).json()
    assert (nearest["id"], round(nearest["distance_km"])) == ("east", 16)


def test_without_any_current_index_the_nearest_answers_as_stale(database, client):
    store_hours(database, {place: {NOON - DAY: CLEAN_AIR} for place in (WEST, EAST)})
    nearest = client.get(NEAR_WEST).json()
    assert (nearest["id"], nearest["stale"]) == ("west", True)


def test_without_coordinates_no_station_is_nearest(database, client):
    store_hours(database, {"lost": {NOON - HOUR: CLEAN_AIR}})
    reply = client.get(NEAR_WEST)
    assert reply.status_code == 404
    assert "hazecast station add" in reply.json()["detail"]
