import pytest

from hazecast.settings.definitions import Settings
from hazecast.times import DAY, HOUR
from hazecast_store.services import models
from tests.support.data import CLEAN_AIR, listed, steady, store_hours
from tests.support.forecasting.stored_models import (
    NOON,
    issued_versions,
    newest_file,
    serve_file,
    version_record,
    with_other_features,
)


@pytest.fixture
def two_versions(database, hazecast):
    store_hours(database, {"roof": steady(NOON - 9 * DAY, 9 * 24 - 1, CLEAN_AIR)})
    for _ in range(2):
        hazecast("train", "--model", "climatology")


def test_an_operator_goes_back_and_retraining_respects_the_pin(
    any_database, database, two_versions, hazecast
):
    def issued():
        return issued_versions(database, NOON + HOUR / 6)["climatology"]

    assert issued() == 2
    hazecast("models", "pin", "climatology", 1)
    assert "version 1 is pinned" in hazecast("train", "--model", "climatology").out
    assert issued() == 1
    hazecast("models", "pin", "climatology", 2)
    # Version 2 is issued a second time within the hour.
    assert issued() == 2
    hazecast("models", "unpin", "climatology")
    hazecast("train", "--model", "climatology")
    assert issued() == 4


def test_pinning_and_unpinning_are_audited_and_a_refusal_is_not(two_versions, hazecast):
    hazecast("models", "pin", "climatology", 1)
    hazecast("models", "unpin", "climatology")
    hazecast("models", "unpin", "climatology")
    assert "no such version" in hazecast("models", "pin", "climatology", 9, code=1).err
    assert "no such version" in hazecast("models", "unpin", "rnn", code=1).err
    entries = [entry for entry in listed(hazecast, "audit") if "climatology" in entry["action"]]
    assert [entry["action"] for entry in entries] == [
        "unpinned climatology from version 1",
        "pinned climatology to version 1",
    ]
    assert entries[0]["author"].startswith(("user ", "the command line"))


def test_a_version_that_cannot_be_served_cannot_be_pinned(database, two_versions, hazecast):
    serve_file(database, "climatology", with_other_features(newest_file(database, "climatology")))
    serve_file(database, "climatology", b"damage")
    assert "trained on other features" in hazecast("models", "pin", "climatology", 3, code=1).err
    assert "cannot be read" in hazecast("models", "pin", "climatology", 4, code=1).err
    assert "pinned" not in [version["state"] for version in listed(hazecast, "models")]


@pytest.mark.parametrize(
    ("name", "age", "settings", "is_retired"),
    [
        ("rnn", 400 * DAY, {"models": ["auto"]}, True),
        ("rnn", 400 * DAY, {"models": ["rnn"]}, False),
        ("rnn", 23 * HOUR, {"models": ["auto"]}, False),
        ("rnn", 23 * HOUR, {"models": ["auto"], "retrain_every_hours": 12}, True),
        ("rnn", 8 * DAY, {"models": [], "demo": True}, False),
        ("hazenet", 400 * DAY, {"models": ["auto"]}, False),
        ("hazenet", 400 * DAY, {"models": ["rnn"]}, True),
    ],
)
def test_a_model_is_retired_when_it_is_due_and_nothing_retrains_it(name, age, settings, is_retired):
    assert models.is_retired(version_record(name, NOON), Settings(**settings), NOON + age) is is_retired


def test_the_commands_say_that_a_model_outside_the_settings_is_retired(
    database, two_versions, hazecast, monkeypatch
):
    monkeypatch.setenv("HAZECAST_MODELS", "auto")
    assert "issued for only 24 hours" in hazecast("train", "--model", "climatology").err
    serve_file(database, "climatology", newest_file(database, "climatology"), trained_at=NOON - 400 * DAY)
    assert "not in the `models` setting" in hazecast("models", "pin", "climatology", 4).err
    assert [version["state"] for version in listed(hazecast, "models")] == [None, None, None, "retired"]
