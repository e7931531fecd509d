"""How long the server and its clients may keep a reply."""

import csv
import io
from datetime import timedelta

from hazecast.settings.loader import load_settings
from hazecast.times import HOUR
from hazecast_api.middleware import http_caching
from hazecast_forecaster.inference.issue_forecasts import Issuer
from tests.support.api import EAST, NOON
from tests.support.data import store_hours


def test_a_reply_is_remembered_until_the_store_or_the_hour_changes_it(
    any_database, database, city_client, clock, monkeypatch
):
    path = "/v1/stations/east/aqi"
    first = city_client.get(path)
    validator = {"If-None-Match": first.headers["etag"]}
    with monkeypatch.context() as patched:
        patched.setattr(database, "read", None)
        assert (city_client.get(path, headers=validator).status_code, city_client.get(path).content) == (
            304,
            first.content,
        )
    store_hours(database, {EAST: {NOON - HOUR: {"pm25": 115}}})
    assert city_client.get(path, headers=validator).json()["aqi"] == 150
    for now, stale in ((NOON + 2 * HOUR, False), (NOON + 2 * HOUR + timedelta(seconds=1), True)):
        clock.now = now
        assert city_client.get(path).json()["stale"] is stale


def test_cache_control_tells_when_the_next_forecast_is_due(database, city_client, clock):
    Issuer(database, load_settings(), clock).issue_due()
    for minutes, max_age_s in ((10, 51 * 60), (59, 120), (70, http_caching.OVERDUE_MAX_AGE_S)):
        clock.now = NOON + timedelta(minutes=minutes)
        reply = city_client.get("/v1/stations/east/forecast")
        assert (reply.headers["cache-control"], reply.headers["content-encoding"]) == (
            f"public, max-age={max_age_s}",
            "gzip",
        )
    assert (
        "content-encoding"
        not in city_client.get("/v1/forecast", headers={"Accept-Encoding": "gzip;q=0"}).headers
    )
    assert [station["id"] for station in city_client.get("/v1/forecasts").json()["stations"]] == [
        "east",
        "lost",
        "west",
    ]
    table = city_client.get("/v1/stations/east/forecast?format=csv&hours=5").text
    assert len(list(csv.DictReader(io.StringIO(table)))) == 5
