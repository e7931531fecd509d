"""A catalogue that is dropped into the package is served, with no other change."""

import os
import shutil
import sys
from pathlib import Path

import httpx
import pytest

import hazecast as core_package
from hazecast.i18n.catalog import read_catalog
from hazecast.times import DAY, HOUR, hour_start, utc_now
from hazecast_cli.runtime.embedded_broker import free_port
from tests.support.alerts import HAZE, decide, episode, record_warning
from tests.support.data import BEIJING, steady, store_hours
from tests.support.processes import eventually, get_json
from tests.support.webhook import running_receiver, set_channels

SEND_NOTIFICATIONS = """
from hazecast.settings.loader import load_settings
from hazecast.times import utc_now
from hazecast_ingest.notifications.dispatcher import deliver_due
from hazecast_store.connect import open_database

deliver_due(open_database(load_settings()), load_settings(), utc_now())
"""


@pytest.fixture
def third_language(tmp_path, monkeypatch):
    """Child processes import a copy of the core package that has `qaa.po`, which puts each text in «»."""
    copy = shutil.copytree(Path(core_package.__file__).parent, tmp_path / "site" / "hazecast")
    locales = copy / "i18n" / "locales"
    catalog = read_catalog(locales / "zh.po")
    catalog.metadata["Language"] = "qaa_XX"
    for entry in catalog:
        if entry.msgid_plural:
            entry.msgstr_plural = {0: f"«{entry.msgid_plural}»"}
        else:
            entry.msgstr = f"«{entry.msgid}»"
    catalog.save(locales / "qaa.po")
    monkeypatch.setenv("PYTHONPATH", str(copy.parent), prepend=os.pathsep)


def test_the_api_speaks_it(third_language, database, services):
    now = utc_now()
    store_hours(database, {"east": steady(hour_start(now, BEIJING) - HOUR, 1, HAZE)})
    record_warning(database, episode(until=now + DAY), now)
    decide(database, "confirm", now)
    port = free_port()
    services.start("api", "--port", port)

    [warning] = eventually(lambda: get_json(port, "/v1/warnings?lang=qaa"))["warnings"]
    assert warning["text"] == "«Daily AQI above 200 for 2 days from 2026-01-11, up to 250.»"
    assert get_json(port, "/v1/aqi?lang=qaa")["city"]["category"] == "«Heavily polluted»"
    parameters = get_json(port, "/openapi.json")["paths"]["/v1/aqi"]["get"]["parameters"]
    [accepted] = [parameter["schema"]["enum"] for parameter in parameters if parameter["name"] == "lang"]
    assert "qaa" in accepted

    with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client:
        assert "«Place»" in client.get("/v1/report?format=html&lang=qaa").text
        cap_message = client.get("/v1/warnings/cap/2").text
        assert "<language>qaa-XX</language>" in cap_message
        assert "««orange» air pollution warning»" in cap_message
        assert client.get("/v1/aqi?lang=qab").status_code == 422


def test_a_channel_can_choose_it(third_language, database, services, monkeypatch):
    now = utc_now()
    record_warning(database, episode(until=now + DAY), now)
    with running_receiver() as receiver:
        set_channels(monkeypatch, {"url": receiver.url, "language": "qaa"})
        sender = services.start_program("sender", sys.executable, "-c", SEND_NOTIFICATIONS)
        assert sender.wait(60) == 0, services.log("sender")
    [body] = receiver.bodies
    assert body["title"] == "[Hazecast] «Proposed «orange» warning, awaiting confirmation»"
    assert body["message"].startswith("«Daily AQI above 200")
    assert "«These figures are not an official publication.»" in body["message"]
