"""What a client that polls relies on: validators, paging, other formats, tokens and limits."""

import csv
import io
from datetime import timedelta

import pytest
from fastapi.testclient import TestClient
from prometheus_client import REGISTRY

from hazecast.geo.station import Place
from hazecast.settings.loader import load_settings
from hazecast.times import DAY, HOUR
from hazecast_api.middleware import http_caching, response_cache
from hazecast_forecaster.inference.issue import Issuer
from hazecast_store.services import observed_aqi
from tests.support.api import Clock, client_for
from tests.support.data import CLEAN_AIR, NODE, at, deliver, listed, report, steady, store_hours

NOON = at("2026-06-10T12:00")
EAST, WEST = Place("east", "=HYPERLINK(1)", 39.9, 116.5), Place("west", None, 39.9, 116.3)


@pytest.fixture
def clock():
    return Clock(NOON + HOUR / 6)


@pytest.fixture
def client(database, clock, monkeypatch):
    for name in ("CHECK_EVERY_S", "MAX_UNCHECKED_S"):
        monkeypatch.setattr(response_cache, name, 0)
    store_hours(
        database,
        {
            EAST: steady(NOON - 2 * DAY, 48, CLEAN_AIR),
            WEST: steady(NOON - 2 * DAY, 40, CLEAN_AIR),
            "lost": steady(NOON - HOUR, 1, CLEAN_AIR),
        },
    )
    return client_for(database, clock)


def test_a_reply_is_remembered_until_the_store_or_the_hour_changes_it(
    any_database, database, client, clock, monkeypatch
):
    path = "/v1/stations/east/aqi"
    first = client.get(path)
    known = {"If-None-Match": first.headers["etag"]}
    with monkeypatch.context() as patched:
        patched.setattr(database, "read", None)
        assert (client.get(path, headers=known).status_code, client.get(path).content) == (304, first.content)
    store_hours(database, {EAST: {NOON - HOUR: {"pm25": 115}}})
    assert client.get(path, headers=known).json()["aqi"] == 150
    for now, stale in ((NOON + 2 * HOUR, False), (NOON + 2 * HOUR + timedelta(seconds=1), True)):
        clock.now = now
        assert client.get(path).json()["stale"] is stale


def test_cache_control_tells_when_the_next_forecast_is_due(database, client, clock):
    Issuer(database, load_settings(), clock).issue_due()
    for minutes, max_age_s in ((10, 51 * 60), (59, 120), (70, http_caching.OVERDUE_MAX_AGE_S)):
        clock.now = NOON + timedelta(minutes=minutes)
        reply = client.get("/v1/stations/east/forecast")
        assert (reply.headers["cache-control"], reply.headers["content-encoding"]) == (
            f"public, max-age={max_age_s}",
            "gzip",
        )
    assert (
        "content-encoding" not in client.get("/v1/forecast", headers={"Accept-Encoding": "gzip;q=0"}).headers
    )
    assert [each["id"] for each in client.get("/v1/forecasts").json()["stations"]] == ["east", "lost", "west"]
    assert (
        len(
            list(
                csv.DictReader(io.StringIO(client.get("/v1/stations/east/forecast?format=csv&hours=5").text))
            )
        )
        == 5
    )


def test_past_forecasts_are_as_they_were_issued(database, client, clock):
    for back in (30, 26):
        Issuer(database, load_settings(), lambda back=back: clock.now - back * HOUR).issue_due()
    store_hours(database, {EAST: steady(NOON - 2 * DAY, 48, CLEAN_AIR | {"pm25": 99})})
    hours = client.get("/v1/stations/east/past-forecasts?lead=24").json()["hours"]
    assert [(at(each["start"]) - at(each["origin"])) // HOUR for each in hours] == [
        23,
        24,
        25,
        26,
        23,
        24,
        25,
    ]
    assert {each["pollutants"]["pm25"]["q50"] for each in hours} == {10}


def pages(client, path, key, between=lambda: None):
    rows, cursor = [], ""
    while cursor is not None:
        page = client.get(path + (f"&cursor={cursor}" if cursor else "")).json()
        rows, cursor = rows + page[key], page["next_cursor"]
        between()
    return rows


def test_paging_gives_each_row_once_while_new_ones_arrive(any_database, database, client, hazecast):
    def send(seconds, values):
        deliver(
            database,
            [
                report(NOON + timedelta(seconds=seconds), {"pm25": value}, node=node)
                for value in values
                for node in (NODE, "0" * 16)
            ],
        )

    for node in (NODE, "0" * 16):
        hazecast("node", "place", node, "lost", "--since", "2026-01-01")
    send(0, [1, 2, 3])
    rows = pages(client, "/v1/stations/lost/readings?limit=4", "readings", lambda: send(4, [4]))
    assert sorted(row["values"]["pm25"] for row in rows) == [1, 1, 2, 2, 3, 3, 4, 4]
    whole = client.get("/v1/stations/east/history").json()["periods"]
    assert pages(client, "/v1/stations/east/history?limit=7", "periods") == whole
    assert [each["id"] for each in pages(client, "/v1/stations?limit=1", "stations")] == [
        "east",
        "lost",
        "west",
    ]
    assert client.get("/v1/stations?cursor=%ff").json()["code"] == "bad_request"


def test_the_latest_reading_is_the_newest_by_its_time_and_never_from_the_future(database, client, hazecast):
    hazecast("node", "place", NODE, "lost", "--since", "2026-01-01")
    for minutes, value in ((5, 15), (0, 8), (5, 15), (40, 99)):
        deliver(database, [report(NOON + timedelta(minutes=minutes), {"pm25": value})])
    assert client.get("/v1/stations/lost/latest").json()["values"]["pm25"]["value"] == 15
    assert [
        each["values"]["pm25"] for each in client.get("/v1/stations/lost/readings").json()["readings"]
    ] == [8, 15]


def test_scopes_private_reads_and_revoking(database, client, clock, hazecast, monkeypatch):
    monkeypatch.setenv("HAZECAST_PUBLIC_READS", "false")
    clients = {
        scope: client_for(database, clock, hazecast, scope) for scope in (None, "read", "network", "operate")
    }
    statuses = {
        scope: [
            each.get("/v1/aqi").status_code,
            each.get("/v1/nodes").status_code,
            each.post(f"/v1/nodes/{NODE}/placement", json={"station": "east"}).status_code,
        ]
        for scope, each in clients.items()
    }
    assert list(statuses.values()) == [[401, 401, 401], [200, 403, 403], [200, 200, 403], [200, 200, 200]]
    assert listed(hazecast, "audit")[0]["author"] == "token operate"
    assert (
        clients["read"].get("/v1/aqi", headers={"Authorization": ""}).status_code == 401
    )  # though it is remembered
    hazecast("token", "revoke", "read")
    assert clients["read"].get("/v1/aqi").status_code == 401


@pytest.mark.parametrize(("host", "status"), [("127.0.0.1", 200), ("0.0.0.0", 401)])
def test_network_details_are_open_only_in_the_loopback_demo(database, clock, monkeypatch, host, status):
    monkeypatch.setenv("HAZECAST_DEMO", "true")
    monkeypatch.setenv("HAZECAST_API_HOST", host)
    demo = client_for(database, clock)
    assert (demo.get("/v1/gateways").status_code, demo.post(f"/v1/nodes/{NODE}/checks").status_code) == (
        status,
        401,
    )


def test_limits_and_cors(database, clock, monkeypatch):
    monkeypatch.setenv("HAZECAST_REQUESTS_PER_MINUTE", "3")
    monkeypatch.setenv("HAZECAST_CORS_ORIGINS", "https://city.example")
    client = client_for(database, clock)
    assert client.post("/v1/weather", content=b" " * 2_000_001).json()["code"] == "too_large"
    replies = [
        client.get("/v1/aqi", headers={"Origin": f"https://{name}.example"})
        for name in ("city", "other", "city")
    ]
    assert [(each.status_code, "access-control-allow-origin" in each.headers) for each in replies] == [
        (200, True),
        (200, False),
        (429, True),
    ]
    assert (replies[2].json()["code"], int(replies[2].headers["retry-after"]) <= 61) == ("rate_limited", True)


def test_head_is_answered_as_get_is(client):
    head, whole = client.head("/v1/aqi"), client.get("/v1/aqi")
    assert (head.status_code, head.headers["etag"], head.content) == (200, whole.headers["etag"], b"")
    assert client.head("/v1/nodes").status_code == 401


def test_a_fault_is_a_problem_and_is_counted(client, monkeypatch):
    def faults():
        return REGISTRY.get_sample_value("hazecast_api_requests_total", {"status": "500"}) or 0

    monkeypatch.setattr(observed_aqi, "current_with_stations", None)
    before, reply = faults(), TestClient(client.app, raise_server_exceptions=False).get("/v1/aqi")
    assert (reply.status_code, reply.json()["code"], faults() - before) == (500, "internal_error", 1)
