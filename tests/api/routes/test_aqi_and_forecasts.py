import re
from contextlib import closing

import pytest
from fastapi.testclient import TestClient

from hazecast.settings.loader import load_settings
from hazecast.times import HOUR
from hazecast_api.app import create_app
from hazecast_cli.runtime.embedded_broker import free_port
from hazecast_store.db.engine import Database
from tests.support.api import Clock
from tests.support.data import at

NOON = at("2026-06-10T12:00")
PARTICLES = {"pm25": 50.0, "pm10": 60.0}


@pytest.fixture
def clock():
    return Clock(NOON + HOUR / 6)


@pytest.fixture
def get(database, clock):
    client = TestClient(create_app(database, load_settings(), clock))

    def call(path, status=200):
        reply = client.get(path)
        assert reply.status_code == status, reply.text
        assert status == 200 or reply.headers["content-type"] == "application/problem+json"
        return reply.json() if "json" in reply.headers["content-type"] else reply.text

    return call


@pytest.mark.parametrize(
    ("path", "status", "code"),
    [
        ("/v1/stations/nowhere/aqi", 404, "unknown_station"),
        ("/v1/stations/%00/history", 404, "unknown_station"),
        ("/v1/forecast?model=oracle", 404, "unknown_model"),
        ("/v1/forecast?hours=98", 422, "bad_request"),
        ("/v1/aqi?standard=who", 422, "bad_request"),
        ("/v1/history?start=soon", 422, "bad_request"),
        ("/v1/history?start=2026-06-02&end=2026-06-01", 422, "bad_request"),
        ("/v1/history?start=1990-01-01", 422, "bad_request"),
        ("/v2", 404, "http_error"),
    ],
)
def test_problems_have_codes(any_database, get, path, status, code):
    assert get(path, status)["code"] == code


def test_an_outage_is_503_and_the_process_stays_alive():
    with closing(Database(f"postgresql://office@127.0.0.1:{free_port()}/air")) as database:
        client = TestClient(create_app(database, load_settings()))
        assert [client.get(path).status_code for path in ("/healthz", "/readyz", "/v1/aqi")] == [
            200,
            503,
            503,
        ]
        assert "127.0.0.1" not in client.get("/v1/aqi").text


def test_the_docs_page_needs_no_other_host(get):
    links = re.findall(r'(?:src|href)="([^"]+)"', get("/docs"))
    assert [link for link in links if not link.startswith("static/")] == ["data:,"]
    assert all(get(f"/{link}") for link in links if link.startswith("static/"))
    assert "/v1/stations/{station_id}/forecast" in get("/openapi.json")["paths"]
