"""The alerts and the queued notifications that 0.1.0 stored, with finished sentences, still show whole."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from hazecast.settings.loader import load_settings
from hazecast.times import HOUR, MINUTE
from hazecast_forecaster.inference.propose_warnings import propose
from hazecast_ingest.notifications.dispatcher import deliver_due
from hazecast_store.connect import open_database
from tests.support.alerts import HAZE, MIDNIGHT, decide, history
from tests.support.api import Clock, client_for
from tests.support.data import listed, steady, store_hours
from tests.support.webhook import running_receiver, set_channels

FORMATS = Path(__file__).parents[1] / "formats"
NOW = MIDNIGHT + 3 * HOUR + 10 * MINUTE
WARNING = "Hourly AQI above 200 since 2026-01-10 00:00, up to 250."
WARNING_ZH = "自1月10日0时起小时AQI持续高于200，最高250。"
BATTERY_ZH = "a的节点0013A20041AEB54E电压仅2.6 V。请更换电池。"


@pytest.fixture
def released(home):
    home.mkdir()
    with closing(sqlite3.connect(home / "hazecast.db")) as connection:
        for name in ("database-0002.sql", "alerts-0.1.0.sql"):
            connection.executescript((FORMATS / name).read_text("utf-8"))
    with closing(open_database(load_settings())) as database:
        yield database


def test_they_are_listed_and_published_in_both_languages(released, hazecast):
    client = client_for(released, Clock(NOW))
    [warning] = client.get("/v1/warnings").json()["warnings"]
    assert (warning["text"], warning["text_zh"], len(warning["evidence"])) == (WARNING, WARNING_ZH, 3)
    cap_message = client.get("/v1/warnings/cap/2").text
    assert WARNING in cap_message
    assert WARNING_ZH in cap_message
    assert [alert["text_zh"] for alert in listed(hazecast, "alerts")] == [BATTERY_ZH]


def test_the_notifications_that_waited_are_sent(released, monkeypatch):
    with running_receiver() as receiver:
        set_channels(monkeypatch, {"url": receiver.url, "language": "zh"})
        for _ in range(4):
            deliver_due(released, load_settings(), NOW)
    first_lines = [body["message"].splitlines()[0] for body in receiver.bodies]
    assert first_lines == [WARNING_ZH, WARNING_ZH, BATTERY_ZH]


def test_the_upgrade_announces_no_warning_a_second_time(released):
    store_hours(released, {name: steady(MIDNIGHT, 3, HAZE) for name in "ab"})
    events_before = history(released)
    propose(released, load_settings(), NOW)
    alert = decide(released, "confirm", NOW)
    assert (alert.cause.reason.code, alert.public.reason.code) == ("hourly-episode", "stored-sentence")
    assert history(released) == events_before
