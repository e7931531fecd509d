"""Posted weather, and what a forecast then sees of it."""

import pytest

from tests.support.api import Clock, client_for
from tests.support.data import at
from tests.support.forecasting.weather import add_three_stations, audited_weather, wind_seen

NOON = at("2026-06-10T12:00")
WINDY_HOUR = {"start": "2026-06-10T13:00+08:00", "values": {"wind_speed": 4, "humidity": None}}
BODY = {"hours": [WINDY_HOUR]}


@pytest.fixture
def network(database, hazecast):
    add_three_stations(hazecast)


@pytest.fixture
def client(network, database, hazecast):
    return client_for(database, Clock(NOON), hazecast, "weather")


def test_posted_weather_is_stored_once_and_audited(any_database, client, database, hazecast):
    assert client.post("/v1/weather", json=BODY).json() == {"new_hours": 1, "past_hours": 0}
    assert audited_weather(hazecast) == ["posted 1 new hours of weather from office"]
    assert client.post("/v1/weather", json=BODY).json() == {"new_hours": 0, "past_hours": 0}
    assert wind_seen(database, NOON)[:, 1].tolist() == [4, 4, 4]


@pytest.mark.parametrize(
    ("change", "status", "code"),
    [
        ({"station": "z"}, 404, "unknown_station"),
        ({"issued_at": "2026-06-10T13:00+08:00"}, 422, "bad_request"),
        ({"hours": [WINDY_HOUR | {"start": "2026-06-10T13:00"}]}, 422, "bad_request"),
        ({"hours": [WINDY_HOUR, WINDY_HOUR]}, 422, "bad_request"),
        ({"source": "x" * 2_000_000}, 413, "too_large"),
    ],
)
def test_a_bad_request_stores_nothing(client, database, hazecast, change, status, code):
    reply = client.post("/v1/weather", json=BODY | change)
    assert (reply.status_code, reply.json()["code"]) == (status, code)
    assert wind_seen(database, NOON) is None
    assert audited_weather(hazecast) == []


def test_posting_needs_a_live_token(network, database, hazecast):
    client = client_for(database, Clock(NOON))

    def status_with(token):
        return client.post("/v1/weather", json=BODY, headers={"Authorization": f"Bearer {token}"}).status_code

    token = hazecast("token", "create", "met office", "--scope", "weather").out.strip()
    assert client.post("/v1/weather", json=BODY).status_code == 401
    assert status_with("guess") == 401
    assert status_with(token) == 200
    assert token not in hazecast("token", "list", "--json").out
    hazecast("token", "revoke", "met office")
    assert status_with(token) == 401
