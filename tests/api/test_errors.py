"""Every error is a problem with a stable code."""

from contextlib import closing

import pytest
from fastapi.testclient import TestClient
from prometheus_client import REGISTRY

from hazecast.settings.loader import load_settings
from hazecast_api.app import create_app
from hazecast_cli.runtime.embedded_broker import free_port
from hazecast_store.db.engine import Database
from hazecast_store.services import observed_aqi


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


def test_a_fault_is_a_problem_and_is_counted(city_client, monkeypatch):
    def faults():
        return REGISTRY.get_sample_value("hazecast_api_requests_total", {"status": "500"}) or 0

    monkeypatch.setattr(observed_aqi, "current_with_stations", None)
    before, reply = faults(), TestClient(city_client.app, raise_server_exceptions=False).get("/v1/aqi")
    assert (reply.status_code, reply.json()["code"], faults() - before) == (500, "internal_error", 1)
