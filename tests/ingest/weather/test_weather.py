"""Weather from Open-Meteo, a file and a POST, and what a forecast then sees of it."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from fastapi.testclient import TestClient

from hazecast.measurements.quantities import WEATHER
from hazecast.settings.loader import load_settings
from hazecast.times import DAY, HOUR, hour_start, utc_now
from hazecast_api.app import create_app
from hazecast_forecaster.data.load import issued_weather, load_panel
from hazecast_store.services import stations
from hazecast_store.tables import weather
from tests.support.data import BEIJING, at, steady, store_hours
from tests.support.processes import eventually

NOON = at("2026-06-10T12:00")
WIND = WEATHER.index("wind_speed")


@pytest.fixture
def seen(database, hazecast):
    """The wind by station and lead that a forecast from an origin is given, and where it came from."""
    hazecast("station", "add", "a", "--lat", 39.9, "--lon", 116.4)
    hazecast("station", "add", "b", "--lat", 40.3, "--lon", 116.2)
    hazecast("station", "add", "c")

    def at_origin(origin):
        with database.read() as connection:
            future, use = issued_weather(connection, stations.list_all(connection), origin, DAY)
        return None if future is None else future[..., WIND], use

    return at_origin


class OpenMeteo(BaseHTTPRequestHandler):
    """The real layout: an array in the order asked for, null columns, and late errors under status 200."""

    def do_GET(self):
        query = self.server.query = dict(parse_qsl(urlsplit(self.path).query))
        first_s = int(hour_start(utc_now(), BEIJING).timestamp()) - 86_400
        stamps = list(range(first_s, first_s + 160 * 3600, 3600))
        scale = 1 if query.get("wind_speed_unit") == "ms" else 3.6
        reply = [
            {
                "latitude": 0,
                "hourly": dict.fromkeys(query["hourly"].split(","), [None] * 160)
                | {"time": stamps, "wind_speed_10m": [round(float(latitude) - 39, 1) * scale] * 160},
            }
            for latitude in query["latitude"].split(",")
        ]
        status, body = self.server.spoil(json.dumps(reply))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def open_meteo(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), OpenMeteo) as server:
        server.spoil = lambda body: (200, body)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("HAZECAST_OPEN_METEO_URL", f"http://127.0.0.1:{server.server_port}/v1/forecast")
        monkeypatch.setenv("HAZECAST_OPEN_METEO_API_KEY", "secret")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield server
        server.shutdown()


def test_open_meteo_serves_each_station_and_the_centre_for_the_rest(any_database, open_meteo, seen, hazecast):
    before = hour_start(utc_now(), BEIJING)
    assert "Open-Meteo.com" in hazecast("weather", "fetch").out
    assert (open_meteo.query["timezone"], open_meteo.query["timeformat"], open_meteo.query["apikey"]) == (
        "GMT",
        "unixtime",
        "secret",
    )
    wind, use = seen(before + 2 * HOUR)
    np.testing.assert_allclose(wind, np.repeat([[0.9], [1.3], [1.1]], 97, axis=1), rtol=1e-6)
    assert use.sources == ("open-meteo",)
    assert seen(before - HOUR)[0] is None  # it was not known then
    assert "hours old" in seen(before + 30 * HOUR)[1].absent_reason


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda body: (429, '{"error":true,"reason":"Daily limit exceeded"}'), "429: 'Daily limit exceeded'"),
        (lambda body: (503, "<html>"), "503"),
        (lambda body: (200, body[:-40] + "Unexpected error while streaming data"), "broken or incomplete"),
        (lambda body: (200, json.dumps(json.loads(body)[0])), "broken or incomplete"),
        (
            lambda body: (200, body.replace("0.9", "null").replace("1.3", "null").replace("1.1", "null")),
            "no values",
        ),
    ],
)
def test_a_failure_of_open_meteo_is_named_and_stores_nothing(open_meteo, seen, hazecast, spoil, message):
    open_meteo.spoil = spoil
    error = hazecast("weather", "fetch", code=1).err
    assert message in error
    assert "secret" not in error
    assert seen(hour_start(utc_now(), BEIJING) + 2 * HOUR)[0] is None


def test_nothing_is_called_unless_it_is_configured(seen, hazecast):
    assert "Set open_meteo_url" in hazecast("weather", "fetch", code=1).err


@pytest.mark.parametrize("broker", ["embedded"], indirect=True)
def test_the_ingest_service_fetches_by_itself(broker, open_meteo, seen, services, database):
    def newest_issue():
        with database.read() as connection:
            return weather.newest_issue(connection, utc_now(), utc_now())

    services.start("ingest")
    assert utc_now() - eventually(newest_issue) < HOUR


def test_an_archive_gives_each_origin_what_was_known_then(any_database, seen, hazecast, tmp_path):
    (tmp_path / "weather.csv").write_text(
        "Issued at;Station;Time;Wind speed (km/h)\n"
        "2026-06-10 08:00;;2026-06-10 12:00;3,6\n"
        "2026-06-10 08:00;;2026-06-10 15:00;7,2\n"
        "2026-06-10 08:00;B;2026-06-10 15:00;36\n"
        "2026-06-10 12:30;;2026-06-10 15:00;18\n"
    )
    assert "Stored 4 new hours" in hazecast("weather", "import", tmp_path / "weather.csv").out
    assert "Stored 0 new hours" in hazecast("weather", "import", tmp_path / "weather.csv").out
    np.testing.assert_array_equal(
        seen(NOON)[0][:2, :7], [[1, 1, 1, 2, 2, 2, np.nan], [1, 1, 1, 10, 10, 10, np.nan]]
    )
    assert seen(NOON + HOUR)[0][0, 2] == 5


def test_past_weather_fills_what_is_not_measured_and_is_never_a_forecast(
    any_database, database, seen, hazecast, tmp_path
):
    store_hours(database, {"a": steady(NOON, 1, {"pm25": 5, "wind_speed": 9})})
    (tmp_path / "past.csv").write_text("time,wind_speed\n2026-06-10 13:00,1\n2026-06-10 14:00,2\n")
    hazecast("weather", "import", tmp_path / "past.csv", "--stamp", "end")
    with database.read() as connection:
        panel = load_panel(connection, stations.list_all(connection), NOON, NOON + 2 * HOUR, BEIJING)
    assert panel.weather[:2, :, WIND].tolist() == [[9, 2], [1, 2]]
    assert seen(NOON)[0] is None
    (tmp_path / "more.csv").write_text(
        "time,wind_speed,humidity\n2026-06-10 12:00,3,\n2026-06-10 13:00,,50\n"
    )
    assert "Stored 2 new" in hazecast("weather", "import", tmp_path / "more.csv").out
    assert "Stored 0 new" in hazecast("weather", "import", tmp_path / "more.csv").out
    with database.read() as connection:
        panel = load_panel(connection, stations.list_all(connection), NOON, NOON + 2 * HOUR, BEIJING)
    assert (panel.weather[1, :, WIND].tolist(), panel.weather[1, 1, WEATHER.index("humidity")]) == (
        [3, 2],
        50,
    )


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("time,pressure\n2026-06-10 12:00,101300\n", "line 2: A pressure of 101300 hPa is not possible"),
        ("time,humidity\n2026-06-10 12:30,50\n", "not the start of an hour"),
        ("time,humidity\n2026-06-10,50\n2026-06-11,50\n", "one a day"),
        ("time,humidity,issued_at\n2026-06-10 12:00,50,2099-01-01\n", "in the future"),
        ("time,humidity,station\n2026-06-10 12:00,50,a\n2026-06-10 12:00,50,z\n", "no station 'z'"),
    ],
)
def test_a_bad_weather_file_is_refused_whole(database, seen, hazecast, tmp_path, rows, message):
    (tmp_path / "weather.csv").write_text(rows)
    assert message in hazecast("weather", "import", tmp_path / "weather.csv", code=1).err
    with database.read() as connection:
        assert list(weather.past(connection, NOON - DAY, NOON + DAY)) == []


def test_posting_needs_a_live_token(any_database, database, seen, hazecast):
    client = TestClient(create_app(database, load_settings(), lambda: NOON))
    body = {"hours": [{"start": "2026-06-10T13:00+08:00", "values": {"wind_speed": 4, "humidity": None}}]}

    def post(token, content=body):
        return client.post("/v1/weather", json=content, headers={"Authorization": f"Bearer {token}"})

    token = hazecast("token", "create", "met office", "--scope", "weather").out.strip()
    assert [client.post("/v1/weather", json=body).status_code, post("guess").json()["code"]] == [
        401,
        "unauthorized",
    ]
    assert post(token, body | {"station": "z"}).json()["code"] == "unknown_station"
    assert post(token, body | {"issued_at": "2026-06-10T13:00+08:00"}).status_code == 422
    assert post(token, {"hours": [{"start": "2026-06-10T13:00", "values": {}}]}).status_code == 422
    assert post(token, body | {"source": "x" * 2_000_000}).status_code == 413
    assert seen(NOON)[0] is None
    assert [post(token).json(), post(token).json()] == [
        {"new_hours": each, "past_hours": 0} for each in (1, 0)
    ]
    assert seen(NOON)[0][:, 1].tolist() == [4, 4, 4]
    assert token not in hazecast("token", "list", "--json").out
    hazecast("token", "revoke", "met office")
    assert post(token).status_code == 401
