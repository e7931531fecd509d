"""The routes for warnings and operational alerts."""

import pytest

from hazecast.alerts.operational_rules import OperationalRule
from tests.support.alerts import MIDNIGHT, decide, episode, record_fault, record_warning
from tests.support.api import Clock, client_for
from tests.support.data import listed


@pytest.fixture
def public(database):
    return client_for(database, Clock(MIDNIGHT))


@pytest.fixture
def officer(database, hazecast):
    return client_for(database, Clock(MIDNIGHT), hazecast, "warnings")


@pytest.fixture
def engineer(database, hazecast):
    return client_for(database, Clock(MIDNIGHT), hazecast, "network")


def post_decision(client, decision, level=None, key=1):
    return client.post(f"/v1/warnings/{key}/decision", json={"decision": decision, "level": level})


def public_levels(client):
    return [warning["level"] for warning in client.get("/v1/warnings").json()["warnings"]]


def test_a_proposal_is_hidden_from_the_public(database, public, officer):
    record_warning(database, episode())
    assert [alert["state"] for alert in officer.get("/v1/warnings/proposals").json()["alerts"]] == [
        "proposed"
    ]
    assert public_levels(public) == []
    assert "<entry>" not in public.get("/v1/warnings/feed").text
    assert public.get("/v1/warnings/proposals").status_code == 401
    assert public.get("/v1/warnings/cap/1").status_code == 404
    assert post_decision(public, "confirm").status_code == 401


def test_a_warning_is_public_as_it_was_confirmed_until_it_is_withdrawn(
    any_database, database, hazecast, public, officer
):
    record_warning(database, episode("orange"))
    assert post_decision(officer, "confirm", "orange").json()["state"] == "confirmed"
    record_warning(database, episode("red"))
    assert public_levels(public) == ["orange"]
    assert post_decision(officer, "withdraw").json()["public_level"] is None
    assert public_levels(public) == []
    assert listed(hazecast, "audit")[0]["author"] == "token warnings"


def test_a_decision_on_a_changed_or_unknown_warning_is_refused(database, public, officer):
    record_warning(database, episode("orange"))
    changed = post_decision(officer, "confirm", "red")
    unknown = post_decision(officer, "confirm", key=9)
    assert (changed.status_code, changed.json()["code"]) == (409, "warning_changed")
    assert (unknown.status_code, unknown.json()["code"]) == (404, "unknown_warning")
    assert public_levels(public) == []


def test_a_dismissal_stays_out_of_the_audit_log_that_engineers_see(database, hazecast, engineer):
    record_warning(database, episode())
    decide(database, "dismiss")
    assert "dismissed" not in engineer.get("/v1/audit").text
    assert "dismissed" in hazecast("audit").out


def test_operational_alerts_come_page_by_page_and_without_warnings(database, public, engineer):
    record_warning(database, episode())
    for model in ("auto", "rnn", "mlp"):
        record_fault(database, OperationalRule.STALE_MODEL, model)
    first = engineer.get("/v1/alerts", params={"limit": 2}).json()
    second = engineer.get("/v1/alerts", params={"limit": 2, "cursor": first["next_cursor"]}).json()
    assert [alert["subject"] for alert in first["alerts"] + second["alerts"]] == ["mlp", "rnn", "auto"]
    assert second["next_cursor"] is None
    assert public.get("/v1/alerts").status_code == 401
