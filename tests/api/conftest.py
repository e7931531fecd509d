import pytest
from fastapi.testclient import TestClient

from hazecast.settings.loader import load_settings
from hazecast.times import DAY, HOUR
from hazecast_api.app import create_app
from hazecast_api.middleware import response_cache
from hazecast_cli.runtime.embedded_broker import free_port
from tests.support.api import EAST, NOON, WEST, Clock, client_for
from tests.support.dashboard.episode_city import store_episode_city
from tests.support.data import CLEAN_AIR, steady, store_hours
from tests.support.processes import eventually, get_json


@pytest.fixture
def served_city(home, services, hazecast, monkeypatch):
    """The API on a made-up city with an episode and past forecasts: its URL, its process, and a token."""
    monkeypatch.setenv("HAZECAST_REQUESTS_PER_MINUTE", "1000000")
    store_episode_city(home)
    token, port = (
        hazecast("token", "create", "all", "--scope", "operate,warnings,weather").out.strip(),
        free_port(),
    )
    process = services.start("api", "--port", port)
    eventually(lambda: get_json(port, "/readyz"))
    return f"http://127.0.0.1:{port}", process, token


@pytest.fixture
def clock():
    return Clock(NOON + HOUR / 6)


@pytest.fixture
def city_client(database, clock, monkeypatch):
    """A client of the API on three stations. The server remembers no reply past a change of the store."""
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


@pytest.fixture
def get(database, clock):
    """Ask for a path, check the status, and return the JSON or the text of the reply."""
    client = TestClient(create_app(database, load_settings(), clock))

    def call(path, status=200):
        reply = client.get(path)
        assert reply.status_code == status, reply.text
        assert status == 200 or reply.headers["content-type"] == "application/problem+json"
        return reply.json() if "json" in reply.headers["content-type"] else reply.text

    return call
