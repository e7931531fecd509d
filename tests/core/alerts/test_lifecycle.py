"""What findings, decisions and the passing of time do to an alert."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazecast.alerts.levels import level_rank
from hazecast.alerts.lifecycle import (
    DecisionError,
    advance,
    decide,
    expire,
    in_force,
    needs_renewal,
    reopen,
    state_of,
)
from hazecast.alerts.records import PeriodEvidence
from hazecast.times import DAY, HOUR
from tests.support.alerts import HOLD, MIDNIGHT, alert_with, episode, model_fault

ORANGE = episode("orange")
END = ORANGE.until


@pytest.mark.parametrize(
    ("alert", "now", "state"),
    [
        (alert_with(model_fault(), kind="operational"), MIDNIGHT, "open"),
        (alert_with(ORANGE), MIDNIGHT, "proposed"),
        (alert_with(ORANGE, public=ORANGE), MIDNIGHT, "confirmed"),
        (alert_with(ORANGE, public=episode("yellow")), MIDNIGHT, "proposed"),
        (alert_with(episode(days=3), public=ORANGE), END - HOUR, "proposed"),
        (alert_with(ORANGE, dismissed_level="orange"), MIDNIGHT, "dismissed"),
        (alert_with(ORANGE, easing_since=MIDNIGHT), MIDNIGHT, "easing"),
        (alert_with(ORANGE, public=ORANGE), END, "ended"),
        (alert_with(ORANGE, closed_at=MIDNIGHT), MIDNIGHT, "cleared"),
    ],
)
def test_the_state_that_people_are_shown(alert, now, state):
    assert state_of(alert, now) == state


def test_an_alert_rises_at_once_and_falls_without_flapping():
    levels = [None, "yellow", None, "orange", "yellow", "orange", *["yellow"] * 7, *[None] * 7]
    alert = alert_with(episode("yellow"))
    events = []
    for hour, level in enumerate(levels, start=1):
        finding = episode(level) if level else None
        if transition := advance(alert, finding, MIDNIGHT + hour * HOUR, HOLD):
            alert = transition.alert
            if transition.event:
                events.append((hour, transition.event, transition.cause.level))
    assert events == [(4, "updated", "orange"), (13, "updated", "yellow"), (20, "cleared", "yellow")]
    assert alert.closed_at == MIDNIGHT + 20 * HOUR


@given(st.lists(st.sampled_from([None, "yellow", "orange", "red"]), max_size=30))
def test_findings_never_leave_an_alert_milder_than_they_are_or_touch_what_is_public(levels):
    alert = alert_with(ORANGE, public=ORANGE)
    for hour, level in enumerate(levels):
        finding = episode(level) if level else None
        if transition := advance(alert, finding, MIDNIGHT + hour * HOUR, HOLD):
            alert = transition.alert
        assert level_rank(alert.cause.level) >= level_rank(level)
        assert alert.public == ORANGE
        if alert.closed_at:
            break


def test_the_same_finding_changes_nothing_and_a_longer_one_is_taken_over_silently():
    alert = alert_with(ORANGE, dismissed_level="orange")
    assert advance(alert, ORANGE, MIDNIGHT, HOLD) is None
    longer = advance(alert, episode(days=3), MIDNIGHT, HOLD)
    assert longer.event is None
    assert longer.alert.cause.until == END + DAY
    assert state_of(longer.alert, MIDNIGHT) == "dismissed"


def test_a_dismissal_ends_when_the_level_changes():
    risen = advance(alert_with(ORANGE, dismissed_level="orange"), episode("red"), MIDNIGHT, HOLD)
    assert risen.alert.dismissed_level is None


def test_a_reopened_warning_is_raised_and_keeps_what_is_public():
    transition = reopen(alert_with(ORANGE, public=ORANGE, closed_at=MIDNIGHT), episode("red"), MIDNIGHT)
    assert transition.event == "raised"
    assert state_of(transition.alert, MIDNIGHT) == "proposed"
    assert in_force(transition.alert, MIDNIGHT) == ORANGE


def test_a_public_warning_expires_at_its_end():
    alert = alert_with(episode("red", days=3), public=ORANGE)
    assert expire(alert, END - HOUR) is None
    assert in_force(alert, END) is None
    assert expire(alert, END) == (replace(alert, public=None), "expired", ORANGE)


def test_a_renewal_is_needed_in_the_last_day_of_a_daily_warning_that_goes_on():
    alert = alert_with(episode(days=3), public=ORANGE)
    assert not needs_renewal(alert, END - DAY - HOUR)
    assert needs_renewal(alert, END - DAY)
    assert not needs_renewal(replace(alert, cause=ORANGE), END - DAY)
    assert not needs_renewal(replace(alert, cause=episode(until=None)), END - DAY)
    assert not needs_renewal(replace(alert, easing_since=MIDNIGHT), END - DAY)


def test_a_renewal_is_needed_in_the_last_hour_of_an_hourly_warning():
    hour = PeriodEvidence(
        start=MIDNIGHT, end=MIDNIGHT + HOUR, aqi=250, forecast=False, aqi_without_worst=250, probability=1
    )
    alert = alert_with(episode(days=3, evidence=[hour]), public=ORANGE)
    assert not needs_renewal(alert, END - 2 * HOUR)
    assert needs_renewal(alert, END - HOUR)


@pytest.mark.parametrize(("decision", "event"), [("confirm", "confirmed"), ("dismiss", "dismissed")])
def test_a_decision_counts_once(decision, event):
    transition = decide(alert_with(ORANGE), decision, "orange", MIDNIGHT)
    assert transition.event == event
    assert state_of(transition.alert, MIDNIGHT) == event
    assert decide(transition.alert, decision, "orange", MIDNIGHT) is None


def test_confirming_anew_brings_a_public_warning_up_to_date():
    transition = decide(alert_with(episode(days=3), public=ORANGE), "confirm", None, MIDNIGHT)
    assert transition.alert.public.until == END + DAY


def test_a_withdrawal_lifts_the_public_level_and_is_not_proposed_again():
    transition = decide(alert_with(episode("red"), public=ORANGE), "withdraw", None, MIDNIGHT)
    assert (transition.event, transition.cause) == ("withdrawn", ORANGE)
    assert in_force(transition.alert, MIDNIGHT) is None
    assert state_of(transition.alert, MIDNIGHT) == "dismissed"


@pytest.mark.parametrize(
    ("alert", "decision", "seen_level", "complaint"),
    [
        (alert_with(ORANGE), "withdraw", None, "is not public"),
        (alert_with(ORANGE), "confirm", "yellow", "is orange now, not yellow"),
        (alert_with(ORANGE), "dismiss", "red", "is orange now, not red"),
        (alert_with(ORANGE, easing_since=MIDNIGHT), "confirm", None, "no longer find"),
        (alert_with(ORANGE, closed_at=MIDNIGHT), "confirm", None, "is over"),
        (alert_with(episode(until=MIDNIGHT)), "dismiss", None, "is over"),
    ],
)
def test_a_decision_that_no_longer_fits_is_refused(alert, decision, seen_level, complaint):
    with pytest.raises(DecisionError, match=complaint):
        decide(alert, decision, seen_level, MIDNIGHT)
