import json
from dataclasses import replace
from datetime import timedelta

import pytest

from hazecast.times import DAY, HOUR
from hazecast_forecaster.issuing import REISSUE_AFTER, Issuer
from hazecast_forecaster.retraining import due_models
from hazecast_store import forecasts, model_versions
from hazecast_store.model_versions import ModelVersion
from tests.support.data import BEIJING, CLEAN_AIR, at, steady, store_hours

NOON = at("2026-06-10T12:00")
VERSION = ModelVersion("rnn", 0, NOON, NOON, 0, 10, 0.2, False)


@pytest.fixture
def issue(database):
    """A forecaster that has just been started, at the given time."""
    store_hours(database, {"roof": steady(NOON - 9 * DAY, 9 * 24 - 1, CLEAN_AIR)})
    return lambda now: [
        (run.model, run.version, run.origin) for run in Issuer(database, BEIJING, lambda: now).issue_due()
    ]


def test_one_run_each_hour_across_restarts(any_database, issue):
    assert issue(NOON + HOUR / 6) == [("persistence", 0, NOON)]
    assert issue(NOON + HOUR / 2) == []
    assert issue(NOON + HOUR) == []  # the hour's last reports are still on their way
    assert issue(NOON + HOUR + timedelta(minutes=1)) == [("persistence", 0, NOON + HOUR)]


def test_late_data_is_issued_as_a_new_run(database, issue):
    first = NOON + HOUR / 6
    issue(first)
    store_hours(database, {"roof": {NOON - HOUR: CLEAN_AIR}})
    assert issue(first + REISSUE_AFTER / 2) == []
    assert issue(first + REISSUE_AFTER) == [("persistence", 0, NOON)]
    with database.read() as connection:
        assert forecasts.find_run(connection, first)[1].issued_at == first


def test_versions_are_kept_and_the_newest_is_served(any_database, issue, hazecast):
    assert "needs 28 days" in hazecast("train").err
    hazecast("train", "--model", "climatology")
    assert [(each["name"], each["version"]) for each in json.loads(hazecast("models", "--json").out)] == [
        ("climatology", 1),
        ("climatology", 2),
    ]
    assert ("climatology", 2, NOON) in issue(NOON + HOUR / 6)


def test_a_damaged_model_stops_no_forecast(database, issue, hazecast, caplog):
    hazecast("train", "--model", "climatology")
    with database.write() as connection:
        model_versions.add(connection, replace(VERSION, name="climatology"), b"damage")
    assert issue(NOON + HOUR / 6) == [("persistence", 0, NOON), ("climatology", 1, NOON)]
    assert "Cannot load climatology version 2" in caplog.text


def test_retraining_is_due_by_age():
    assert "rnn" not in due_models({"rnn": VERSION}, NOON + 23 * HOUR, DAY)
    assert "climatology" in due_models({"rnn": VERSION}, NOON + 23 * HOUR, DAY)
    assert "rnn" in due_models({"rnn": VERSION}, NOON + DAY, DAY)
