import json
from dataclasses import replace
from datetime import timedelta

import pytest

from hazecast.settings.loader import load_settings
from hazecast.times import DAY, HOUR
from hazecast_forecaster.inference.issue import REISSUE_AFTER, Issuer
from hazecast_forecaster.training.scheduler import due_models
from hazecast_store.tables import forecasts, model_versions
from hazecast_store.tables.model_versions import ModelVersion, Served
from tests.support.data import CLEAN_AIR, at, steady, store_hours

NOON = at("2026-06-10T12:00")
VERSION = ModelVersion("rnn", 0, NOON, NOON, 0, 10, 0.2, False)


@pytest.fixture
def issue(database):
    """A forecaster that has just been started, at the given time."""
    store_hours(database, {"roof": steady(NOON - 9 * DAY, 9 * 24 - 1, CLEAN_AIR)})
    return lambda now: [
        (run.model, run.version, run.origin)
        for run in Issuer(database, load_settings(), lambda: now).issue_due()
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
    store_hours(database, {"roof": {NOON - HOUR: CLEAN_AIR | {"pm25": 400}}})
    assert issue(first + 2 * REISSUE_AFTER) == [("persistence", 0, NOON)]  # and so is a correction
    with database.read() as connection:
        assert forecasts.find_run(connection, first)[1].issued_at == first


def test_versions_are_kept_and_the_newest_is_served(any_database, issue, hazecast):
    assert "needs 28 days" in hazecast("train").err
    hazecast("train", "--model", "climatology")
    assert [(each["name"], each["version"]) for each in json.loads(hazecast("models", "--json").out)] == [
        ("auto", 1),
        ("climatology", 1),
        ("climatology", 2),
    ]
    assert ("climatology", 2, NOON) in issue(NOON + HOUR / 6)


def test_an_operator_goes_back_and_retraining_respects_the_pin(any_database, issue, hazecast):
    def served():
        return [version for model, version, _ in issue(NOON + HOUR / 6) if model == "climatology"]

    for _ in range(2):
        hazecast("train", "--model", "climatology")
    assert served() == [2]
    hazecast("models", "pin", "climatology", 1)
    assert "version 1 is pinned" in hazecast("train", "--model", "climatology").out
    assert served() == [1]
    hazecast("models", "pin", "climatology", 2)
    assert served() == [2]  # a second time within the hour
    assert "no such version" in hazecast("models", "pin", "climatology", 9, code=1).err
    hazecast("models", "unpin", "climatology")
    hazecast("train", "--model", "climatology")
    assert served() == [4]


def test_a_damaged_model_stops_no_forecast(database, issue, hazecast, caplog):
    hazecast("train", "--model", "climatology")
    with database.write() as connection:
        model_versions.add(connection, replace(VERSION, name="climatology"), b"damage")
        model_versions.serve(connection, "climatology", Served(2, pinned=False))
    assert issue(NOON + HOUR / 6) == [("persistence", 0, NOON), ("climatology", 1, NOON)]
    assert "Cannot load climatology version 2" in caplog.text


def test_retraining_is_due_by_age():
    assert "rnn" not in due_models(["rnn", "climatology"], {"rnn": VERSION}, NOON + 23 * HOUR, DAY)
    assert "climatology" in due_models(["rnn", "climatology"], {"rnn": VERSION}, NOON + 23 * HOUR, DAY)
    assert "rnn" in due_models(["rnn", "climatology"], {"rnn": VERSION}, NOON + DAY, DAY)
