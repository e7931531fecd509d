"""`hazecast doctor`, always against a broker of the test's own."""

import json
import socket
import subprocess
import sys

import pytest

from hazecast.health.freshness import SERVICES
from hazecast.settings.loader import load_settings
from hazecast.times import DAY, HOUR, hour_start, utc_now
from hazecast_cli.diagnostics import broker as broker_check
from hazecast_forecaster.inference.issue_forecasts import Issuer
from hazecast_store.services.heartbeats import record_heartbeat
from tests.support.data import BEIJING, CLEAN_AIR, NODE, deliver, report, steady, store_hours
from tests.support.forecasting.stored_models import newest_file, serve_file

with_broker = pytest.mark.parametrize("broker", ["embedded"], indirect=True)


def findings(hazecast, code):
    """Return the state and the text of each part's last finding."""
    rows = json.loads(hazecast("doctor", "--json", code=code).out)
    return {row["part"]: (row["state"], row["text"]) for row in rows}


def run_services(database, data_until):
    """Store a day of data, issue from it, and let every service show that it runs."""
    hours = steady(data_until - DAY, 24, CLEAN_AIR)
    store_hours(database, {"a": hours, "b": hours})
    Issuer(database, load_settings(), utc_now).issue_due()
    for service in SERVICES:
        record_heartbeat(database, service, utc_now())


@pytest.fixture
def mute_broker(monkeypatch):
    """A port that accepts connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        monkeypatch.setenv("HAZECAST_MQTT_URL", f"mqtt://127.0.0.1:{listener.getsockname()[1]}")
        monkeypatch.setattr(broker_check, "ROUND_TRIP_TIMEOUT_S", 0.1)
        yield


@with_broker
def test_a_working_installation_passes(broker, database, hazecast):
    run_services(database, data_until=hour_start(utc_now(), BEIJING))
    states = {part: state for part, (state, _) in findings(hazecast, code=0).items()}
    assert [states[part] for part in ("broker", "database", *SERVICES, "data", "forecast")] == ["ok"] * 7
    assert (states["gateway"], states["model"]) == ("warning", "warning")


def test_a_new_forecast_from_a_dead_network_fails_and_points_to_the_data(mute_broker, database, hazecast):
    run_services(database, data_until=hour_start(utc_now(), BEIJING) - 5 * HOUR)
    results = findings(hazecast, code=1)
    assert (results["data"][0], results["forecast"][0]) == ("failed", "failed")
    assert "Mend the data first" in results["forecast"][1]


def test_a_forecast_from_silent_references_points_to_the_data_while_sensors_report(
    mute_broker, database, hazecast
):
    this_hour = hour_start(utc_now(), BEIJING)
    store_hours(database, {"cheap": steady(this_hour - DAY, 24, CLEAN_AIR)}, grade="sensor")
    run_services(database, data_until=this_hour - 5 * HOUR)
    assert "Mend the data first" in findings(hazecast, code=1)["forecast"][1]


def test_a_truncated_model_fails_and_is_named(mute_broker, database, hazecast):
    store_hours(database, {"a": steady(hour_start(utc_now(), BEIJING) - 9 * DAY, 9 * 24, CLEAN_AIR)})
    hazecast("train", "--model", "climatology")
    serve_file(database, "climatology", newest_file(database, "climatology")[:-40], trained_at=utc_now())
    rows = json.loads(hazecast("doctor", "--json", code=1).out)
    [finding] = [row for row in rows if row["text"].startswith("climatology")]
    assert finding["state"] == "failed"
    assert "version 2 is damaged" in finding["text"]
    assert "Version 1 serves in its place" in finding["text"]


def test_an_empty_database_is_no_fault_but_stopped_services_are(mute_broker, database, hazecast):
    results = findings(hazecast, code=1)
    assert (results["data"][0], results["forecast"][0]) == ("warning", "warning")
    assert results["ingest"] == ("failed", "It has never run. Start `hazecast ingest`.")
    assert "does not answer" in results["broker"][1]


def test_a_readable_file_of_secrets_fails_without_showing_them(mute_broker, home, hazecast):
    home.mkdir()
    home.chmod(0o755)
    settings_file = home / "hazecast.toml"
    settings_file.write_text('open_meteo_api_key = "very-secret"')
    settings_file.chmod(0o644)
    printed = hazecast("doctor", code=1).out
    assert f"FAIL    settings    Other users can read {settings_file}" in printed
    assert "very-secret" not in printed
    settings_file.chmod(0o600)
    assert "Other users" not in hazecast("doctor", code=1).out


def test_bad_settings_end_the_checks(mute_broker, hazecast, monkeypatch):
    monkeypatch.setenv("HAZECAST_STANDARD", "who")
    assert list(findings(hazecast, code=1)) == ["settings"]


@with_broker
def test_it_runs_on_a_gateways_install(broker):
    absent = ["numpy", "pandas", "sqlalchemy", "alembic", "fastapi", "httpx", "dateutil"]
    program = (
        f"import sys; sys.modules.update(dict.fromkeys({absent})); from hazecast_cli.main import run; run()"
    )
    result = subprocess.run([sys.executable, "-c", program, "doctor"], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert "round trip" in result.stdout
    assert "This is a gateway's install" in result.stdout


def test_a_sensor_at_a_station_that_counts_references_only_is_pointed_out(mute_broker, database, hazecast):
    earlier = hour_start(utc_now(), BEIJING) - 3 * HOUR
    store_hours(database, {name: steady(earlier, 1, CLEAN_AIR) for name in "abc"})
    store_hours(database, {"cheap": steady(earlier, 1, CLEAN_AIR)}, grade="sensor")
    hazecast("node", "place", NODE, "a", "--since", earlier.isoformat())
    deliver(database, [report(earlier, {"temperature": 5})], now=utc_now())
    assert "sensors" not in findings(hazecast, code=1)

    deliver(database, [report(earlier + HOUR, {"pm25": 5})], now=utc_now())
    store_hours(database, {"b": steady(earlier, 1, CLEAN_AIR)}, grade="sensor")
    state, text = findings(hazecast, code=1)["sensors"]
    assert state == "warning"
    assert "count at a, b, so" in text
    assert "a station of its own" in text
