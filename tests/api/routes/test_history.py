import csv
import io

import pytest

from hazecast.times import DAY, MINUTE
from tests.support.api import Clock, client_for
from tests.support.data import CLEAN_AIR, at, steady, store_hours

NOON = at("2026-06-10T12:00")
# The plus sign is not escaped, as when a person types it into a browser.
AROUND_THE_NEW_EDITION = "start=2026-02-28T00:00+08:00&end=2026-03-03"


@pytest.fixture
def client(database):
    return client_for(database, Clock(NOON + 10 * MINUTE))


@pytest.mark.parametrize("path", ["/v1/stations/roof/history", "/v1/history"])
def test_history_shows_gaps_and_uses_the_edition_of_each_date(any_database, database, client, path):
    store_hours(database, {"roof": steady(at("2026-02-28"), 48, {"pm25": 60})})
    days = client.get(f"{path}?{AROUND_THE_NEW_EDITION}&period=day").json()["periods"]
    assert [day["standard"] for day in days] == ["cn-2012", "cn-2026", "cn-2026"]
    assert [day["aqi"] for day in days] == [82, 100, None]


@pytest.mark.parametrize("standard", ["cn", "us-2024"])
def test_a_stations_csv_has_its_hourly_values_and_not_the_nowcast(database, client, standard):
    store_hours(database, {"roof": steady(at("2026-02-28"), 48, {"pm25": 60})})
    text = client.get(
        f"/v1/stations/roof/history?{AROUND_THE_NEW_EDITION}&format=csv&standard={standard}"
    ).text
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [row["pm25 (µg/m³)"] for row in rows] == ["60.0"] * 48 + [""] * 24
    assert rows[0]["start"] == "2026-02-28T00:00:00+08:00"


def test_a_period_that_is_not_over_is_never_listed(database, client):
    store_hours(database, {"roof": steady(NOON - DAY, 48, CLEAN_AIR)})
    hours = client.get("/v1/history?start=2026-06-10&end=2026-06-12").json()["periods"]
    days = client.get("/v1/history?period=day").json()["periods"]
    assert hours[-1]["end"] == "2026-06-10T12:00:00+08:00"
    assert days[-1]["end"] == "2026-06-10T00:00:00+08:00"
    for path in ("/v1/history", "/v1/stations/roof/history"):
        assert client.get(f"{path}?start=2026-06-11&end=2026-06-12").json()["periods"] == []


def test_a_day_on_which_the_clocks_change_has_both_offsets(database, monkeypatch):
    monkeypatch.setenv("HAZECAST_TIMEZONE", "America/Denver")
    store_hours(database, {"a": steady(at("2026-03-08T00:00-07:00"), 23, CLEAN_AIR)})
    client = client_for(database, Clock(at("2026-03-09T01:00-06:00")))
    [day] = client.get("/v1/history?period=day&start=2026-03-08").json()["periods"]
    assert (day["start"], day["end"]) == ("2026-03-08T00:00:00-07:00", "2026-03-09T00:00:00-06:00")


def test_csv_gives_the_cursor_of_the_next_page_in_a_header(client):
    first_page = client.get("/v1/history?start=2026-06-01&period=day&limit=2&format=csv")
    cursor = first_page.headers["X-Next-Cursor"]
    next_page = client.get(f"/v1/history?start=2026-06-01&period=day&limit=2&cursor={cursor}").json()
    assert next_page["periods"][0]["start"] == "2026-06-03T00:00:00+08:00"


def test_the_limit_on_a_reply_counts_the_citys_stations(client, hazecast):
    for station_id in ("a", "b", "c"):
        hazecast("station", "add", station_id)
    reply = client.get("/v1/history?start=2025-06-01")
    assert reply.status_code == 422
    assert "shorter range" in reply.json()["detail"]
