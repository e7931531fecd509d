import multiprocessing
from contextlib import closing
from datetime import timedelta
from xml.etree import ElementTree

import pytest

from hazecast.alerts.episodes import PeriodAqi, find_cause, is_undecided
from hazecast.alerts.lifecycle import DecisionError, state_of
from hazecast.alerts.records import Cause, Subject
from hazecast.alerts.warning_rules import default_rules
from hazecast.errors import HazecastError
from hazecast.forecast.types import DayOutlook
from hazecast.settings.loader import load_settings
from hazecast.settings.model import Settings
from hazecast.times import DAY, HOUR
from hazecast_forecaster.inference.propose_warnings import HOLD, propose
from hazecast_forecaster.training import scheduler
from hazecast_store.services import alerts
from hazecast_store.services.context import Actor
from hazecast_store.tables.alerts import unqueued_events
from tests.support.api import Clock, client_for
from tests.support.data import BEIJING, CLEAN_AIR, at, listed, steady, store_hours
from tests.support.processes import eventually

MIDNIGHT = at("2026-01-10T00:00")
HAZE = CLEAN_AIR | {"pm25": 200}
CAP = {"": "urn:oasis:names:tc:emergency:cap:1.2"}


def days(*indices, primary="pm25", first=0):
    return [
        PeriodAqi(
            DayOutlook(
                start=MIDNIGHT + ahead * DAY,
                end=MIDNIGHT + (ahead + 1) * DAY,
                standard="cn-2012",
                status="complete",
                aqi=aqi,
                primary=(primary,),
                aqi_without_worst=aqi,
                probability_above={150: 0.9, 200: 0.8 - ahead / 10},
            ),
            ahead >= 0,
        )
        for ahead, aqi in enumerate(indices, first)
    ]


@pytest.mark.parametrize(
    ("series", "expected"),
    [
        (days(200, 100, 160, 100), None),
        (days(100, 201, 100, 100), ("yellow", 0.7)),
        (days(160, 160, 100, 160), ("yellow", 0.9)),
        (days(100, 210, 210, 100), ("orange", 0.6)),
        (days(210, 210, 300, 100), ("orange", 0.7)),
        (days(210, 301, 210, 100), ("red", 0.6)),
        (days(250, None, 250, 100), ("yellow", 0.8)),
        (days(310, 250, 210, 90, first=-2), ("red", 0.8)),
        (days(310, 250, 90, first=-2), None),
        (days(250, 250, primary="o3"), None),
    ],
)
def test_the_example_rules(series, expected):
    cause = find_cause(default_rules("cn")[:5], series, MIDNIGHT + 9 * HOUR, BEIJING)
    assert (cause and (cause.level, round(cause.probability, 2))) == expected


def test_a_day_without_a_probability_leaves_that_of_the_others():
    yesterday, today, tomorrow = days(210, 210, 210, first=-1)
    today = today._replace(period=today.period.model_copy(update={"probability_above": None}))
    assert [
        find_cause(default_rules("cn")[:5], series, MIDNIGHT, BEIJING).probability
        for series in ([yesterday, today], [today, tomorrow])
    ] == [None, pytest.approx(0.7)]


@pytest.mark.parametrize(("hazy", "stations", "proposed"), [(1, 1, False), (1, 3, False), (3, 3, True)])
def test_one_node_never_raises_a_city_warning(database, hazecast, hazy, stations, proposed):
    wild = CLEAN_AIR | {"pm25": 990 if hazy == 1 else 200}
    store_hours(
        database, {f"s{n}": steady(MIDNIGHT, 5, wild if n < hazy else CLEAN_AIR) for n in range(stations)}
    )
    propose(database, load_settings(), MIDNIGHT + 5 * HOUR)
    assert bool(listed(hazecast, "warnings", "list")) == proposed


def test_a_proposal_rises_at_once_and_falls_without_flapping(any_database, database):
    found = ["yellow", None, "yellow", None, "orange", "yellow", "orange", *["yellow"] * 7, *[None] * 7]
    with database.write(lock="alerts") as connection:
        for hour, level in enumerate(found):
            causes = {Subject("haze"): Cause(level=level, text="", text_zh="")} if level else {}
            alerts.record_findings(
                connection, "warning", causes, MIDNIGHT + hour * HOUR, was_judged=lambda _: True, hold=HOLD
            )
        events = [
            ((each.at - MIDNIGHT) // HOUR, each.kind, each.cause.level)
            for each in unqueued_events(connection)
        ]
    assert events == [
        (0, "raised", "yellow"),
        (4, "updated", "orange"),
        (13, "updated", "yellow"),
        (20, "cleared", "yellow"),
    ]


def test_only_a_person_makes_a_warning_public_and_cap_follows(any_database, database, hazecast):
    clock = Clock(MIDNIGHT + 5 * HOUR + timedelta(microseconds=7))
    store_hours(database, {name: steady(MIDNIGHT, 5, HAZE) for name in "ab"})
    propose(database, load_settings(), clock.now)
    public, officer = client_for(database, clock), client_for(database, clock, hazecast, "warnings")

    def newest_message():
        link = ElementTree.fromstring(public.get("/v1/warnings/feed").content).find("{*}entry/{*}link")
        return None if link is None else ElementTree.fromstring(public.get(link.get("href")).content)

    def decide(client, decision, level=None):
        return client.post("/v1/warnings/1/decision", json={"decision": decision, "level": level}).status_code

    [proposal] = officer.get("/v1/warnings/proposals").json()["alerts"]
    assert (proposal["state"], proposal["probability"], [each["aqi"] for each in proposal["evidence"]]) == (
        "proposed",
        1,
        [250] * 5,
    )
    assert (public.get("/v1/warnings").json()["warnings"], newest_message()) == ([], None)
    assert (
        public.get("/v1/warnings/proposals").status_code,
        public.get("/v1/warnings/cap/1").status_code,
    ) == (401, 404)
    assert [
        decide(public, "confirm"),
        decide(officer, "confirm", "red"),
        decide(officer, "confirm", "yellow"),
    ] == [401, 409, 200]
    assert [each["level"] for each in public.get("/v1/warnings").json()["warnings"]] == ["yellow"]
    alert = newest_message()
    assert [child.tag.partition("}")[2] for child in alert] == [
        "identifier",
        "sender",
        "sent",
        "status",
        "msgType",
        "scope",
        "info",
        "info",
    ]
    texts = [
        alert.findtext(path, namespaces=CAP)
        for path in ("sent", "status", "msgType", "info/certainty", "info/expires")
    ]
    assert texts == ["2026-01-10T05:00:00+08:00", "Actual", "Alert", "Observed", "2026-01-10T08:00:00+08:00"]
    assert decide(officer, "withdraw") == 200
    cancel = [newest_message().findtext(name, namespaces=CAP) for name in ("msgType", "references")]
    assert cancel == ["Cancel", f"hazecast,{alert.findtext('identifier', namespaces=CAP)},{texts[0]}"]
    assert (public.get("/v1/warnings").json()["warnings"], listed(hazecast, "audit")[0]["author"]) == (
        [],
        "token warnings",
    )


def history(database):
    with database.read() as connection:
        return [(each.kind, each.cause.level) for each in unqueued_events(connection)]


def state(database, now):
    with database.read() as connection:
        return [state_of(each, now) for each in alerts.list_open(connection, "warning")]


def decide(database, decision, now):
    with database.write(lock="alerts") as connection:
        alerts.decide(connection, 1, decision, None, Actor("officer", now))


def find(database, level, now):
    cause = Cause(level=level or "red", text="", text_zh="", onset=MIDNIGHT + DAY, until=MIDNIGHT + 3 * DAY)
    found = {Subject("heavy-pollution"): cause} if level else {}
    with database.write(lock="alerts") as connection:
        alerts.record_findings(connection, "warning", found, now, was_judged=lambda _: True, hold=HOLD)


def test_a_public_warning_does_not_lapse_unannounced(any_database, database):
    store_hours(database, {name: steady(MIDNIGHT, 12, HAZE) for name in "ab"})
    propose(database, load_settings(), MIDNIGHT + 5 * HOUR)
    for _ in range(2):  # as by a double click
        decide(database, "confirm", MIDNIGHT + 5 * HOUR)
    seen = []
    for now in (MIDNIGHT + hour * HOUR for hour in (6, 7, 7.5, 8, 9)):
        propose(database, load_settings(), now)
        seen.append((*state(database, now), len(history(database))))
    assert seen == [("confirmed", 2), ("proposed", 3), ("proposed", 3), ("proposed", 4), ("proposed", 4)]
    assert [event for event, _ in history(database)] == ["raised", "confirmed", "expiring", "expired"]


def test_silent_stations_clear_no_proposal_and_clean_air_does(database):
    clean = steady(MIDNIGHT + 20 * HOUR, 9, CLEAN_AIR)
    store_hours(database, {"a": steady(MIDNIGHT, 20, HAZE) | clean, "b": steady(MIDNIGHT, 5, HAZE) | clean})
    seen = []
    for now in (MIDNIGHT + hour * HOUR for hour in (5, 7, 12, 19, 21, 27)):
        propose(database, load_settings(), now)
        seen.append(state(database, now))
    assert seen == [["proposed"], ["proposed"], ["ended"], ["ended"], ["ended"], []]


def test_a_lost_forecast_clears_no_proposal_before_its_end(database):
    store_hours(database, {name: steady(MIDNIGHT, 96, CLEAN_AIR) for name in "ab"})
    find(database, "red", MIDNIGHT)
    seen = []
    for now in (MIDNIGHT + hour * HOUR for hour in (1, 9, 72, 78)):
        propose(database, load_settings(), now)
        seen.append(state(database, now))
    assert seen == [["proposed"], ["proposed"], ["ended"], []]


@pytest.mark.parametrize(
    ("series", "expected"),
    [(days(210, None, 90, 90), True), (days(210, 90, None, 90), False), (days(210, 210, None, 90), False)],
)
def test_a_gap_counts_only_where_it_could_change_the_level(series, expected):
    standing = find_cause(default_rules("cn")[:5], days(210, 210, 90, 90), MIDNIGHT, BEIJING)
    assert is_undecided(default_rules("cn")[:5], series, standing, MIDNIGHT, BEIJING) == expected


@pytest.mark.parametrize(
    ("air", "faulty", "proposed"),
    [(CLEAN_AIR | {"o3": 450}, {"pm25": 800}, False), (HAZE, {"o3": 1190}, True)],
)
def test_one_node_does_not_decide_whether_it_is_an_ozone_episode(database, air, faulty, proposed):
    stations = {"a": air, "b": air, "c": air | faulty}
    store_hours(database, {name: steady(MIDNIGHT, 5, values) for name, values in stations.items()})
    propose(database, load_settings(), MIDNIGHT + 5 * HOUR)
    assert bool(history(database)) == proposed


def test_a_dismissal_ends_with_its_level_and_stays_out_of_the_apis_log(database, hazecast):
    find(database, "red", MIDNIGHT)
    decide(database, "dismiss", MIDNIGHT)
    seen = []
    for hour, level in ((1, "red"), (2, "yellow"), (8, "yellow"), (9, "red")):
        find(database, level, MIDNIGHT + hour * HOUR)
        seen += state(database, MIDNIGHT + hour * HOUR)
    assert seen == ["dismissed", "easing", "proposed", "proposed"]
    engineer = client_for(database, Clock(MIDNIGHT), hazecast, "network")
    assert ("dismissed" in engineer.get("/v1/audit").text, "dismissed" in hazecast("audit").out) == (
        False,
        True,
    )


def test_an_easing_proposal_is_not_confirmed_and_one_level_is_public_at_a_time(database):
    find(database, "red", MIDNIGHT)
    decide(database, "confirm", MIDNIGHT)
    find(database, None, MIDNIGHT + HOUR)
    with pytest.raises(DecisionError, match="no longer find"):
        decide(database, "confirm", MIDNIGHT + HOUR)
    find(database, None, MIDNIGHT + 7 * HOUR)
    find(database, "yellow", MIDNIGHT + 8 * HOUR)
    decide(database, "confirm", MIDNIGHT + 8 * HOUR)
    assert history(database)[2:] == [("cleared", "red"), ("raised", "yellow"), ("confirmed", "yellow")]
    with database.read() as connection:
        assert [each.cause.level for each in alerts.warnings_in_force(connection, MIDNIGHT + DAY)] == [
            "yellow"
        ]


def test_a_rule_that_can_never_fire_is_refused(monkeypatch):
    rules = '[{"name": "week", "level": "red", "above": 100, "consecutive": 7}]'
    monkeypatch.setenv("HAZECAST_WARNING_RULES", rules)
    with pytest.raises(HazecastError, match="consecutive can be 6 at most"):
        load_settings()


def test_a_failed_retraining_is_an_alert(database, hazecast):
    store_hours(database, {"a": steady(MIDNIGHT, 5, HAZE)})
    # The child is given a database that it cannot open.
    settings = Settings(database_url="sqlite:////nowhere/at/all.db", models=["climatology"])
    retrainer = scheduler.Retrainer(database, settings, Clock(MIDNIGHT + DAY))
    [alert] = eventually(lambda: retrainer.poll() or listed(hazecast, "alerts"))
    assert (alert["rule"], alert["subject"]) == ("failed-training", "climatology")


def test_a_training_that_hangs_is_ended_and_the_next_model_has_its_turn(database, hazecast):
    store_hours(database, {"a": steady(MIDNIGHT, 5, HAZE)})
    clock = Clock(MIDNIGHT + DAY)
    with closing(scheduler.Retrainer(database, load_settings(), clock)) as retrainer:
        retrainer.poll()
        clock.now += scheduler.GIVE_UP_AFTER
        [alert] = eventually(lambda: retrainer.poll() or listed(hazecast, "alerts"))
        training = [each.name for each in multiprocessing.active_children()]
    assert "exit code -9" in alert["text"]
    assert len(training) == 1
    assert training != [alert["subject"]]
