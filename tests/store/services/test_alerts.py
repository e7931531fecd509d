"""Storing findings and decisions, with their events and audit entries."""

import pytest

from hazecast.alerts.lifecycle import state_of
from hazecast.alerts.operational_rules import OperationalRule
from hazecast.alerts.records import Subject
from hazecast.times import DAY, HOUR
from hazecast_store.services import alerts
from tests.support.alerts import HOLD, MIDNIGHT, decide, episode, history, record_fault, record_warning
from tests.support.data import listed


def test_a_warning_is_raised_raised_further_and_cleared(any_database, database):
    record_warning(database, episode("yellow"))
    record_warning(database, episode("red"), MIDNIGHT + HOUR)
    record_warning(database, None, MIDNIGHT + 2 * HOUR)
    with database.read() as connection:
        [alert] = alerts.list_open(connection, "warning")
    assert state_of(alert, MIDNIGHT + 2 * HOUR) == "easing"
    record_warning(database, None, MIDNIGHT + 2 * HOUR + HOLD)
    assert history(database) == [("raised", "yellow"), ("updated", "red"), ("cleared", "red")]


def test_an_alert_whose_subject_was_not_judged_stays_as_it_is(database):
    record_warning(database, episode())
    for now in (MIDNIGHT + HOUR, MIDNIGHT + DAY):
        record_warning(database, None, now, Subject("another-rule"))
    assert history(database) == [("raised", "orange")]


def test_a_repeated_decision_is_recorded_once(any_database, database, hazecast):
    record_warning(database, episode())
    for decision in ("dismiss", "dismiss", "confirm", "confirm", "withdraw"):
        decide(database, decision)
    assert [kind for kind, _ in history(database)] == ["raised", "dismissed", "confirmed", "withdrawn"]
    assert [(entry["author"], entry["action"]) for entry in listed(hazecast, "audit")] == [
        ("officer", "withdrawn the warning 1 (orange)"),
        ("officer", "confirmed the warning 1 (orange)"),
        ("officer", "dismissed the proposal 1 (orange)"),
    ]


@pytest.mark.parametrize("key", [1, 2, 0, 2**70])
def test_only_an_existing_warning_can_be_decided_on(any_database, database, key):
    record_fault(database, OperationalRule.STALE_MODEL)
    with pytest.raises(alerts.UnknownWarningError):
        decide(database, "confirm", key=key)


def test_a_cleared_warning_that_is_still_public_is_listed_and_taken_up_again(database):
    record_warning(database, episode("red"))
    decide(database, "confirm")
    record_warning(database, None, MIDNIGHT + HOUR)
    record_warning(database, None, MIDNIGHT + 7 * HOUR)
    now = MIDNIGHT + 8 * HOUR
    with database.read() as connection:
        [cleared] = alerts.list_warnings(connection, now, with_cleared=False)
    assert state_of(cleared, now) == "cleared"

    record_warning(database, episode("yellow"), now)
    decide(database, "confirm", now)
    assert history(database)[2:] == [("cleared", "red"), ("raised", "yellow"), ("confirmed", "yellow")]
    with database.read() as connection:
        assert [warning.cause.level for warning in alerts.warnings_in_force(connection, now)] == ["yellow"]


def test_a_good_training_clears_only_its_own_models_failure(database):
    with database.write(lock="alerts") as connection:
        alerts.report_training(connection, "auto", 1, MIDNIGHT)
        alerts.report_training(connection, "rnn", -9, MIDNIGHT)
        alerts.report_training(connection, "auto", 0, MIDNIGHT)
        [alert] = alerts.list_open(connection, "operational")
    assert alert.subject == ("failed-training", "rnn")


def test_a_warning_rule_that_is_named_like_drift_makes_no_station_drift(database):
    record_warning(database, episode(), subject=Subject("drifting-dust", "west"))
    record_fault(database, OperationalRule.DRIFT_NO2, "east")
    with database.read() as connection:
        assert alerts.drifting_stations(connection) == {"east"}
