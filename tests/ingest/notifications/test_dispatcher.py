"""Which notification goes to which channel when, and what happens after a failure."""

from datetime import datetime, timedelta

import pytest

from hazecast.alerts.operational_rules import OperationalRule
from hazecast.settings.loader import load_settings
from hazecast.times import DAY, HOUR, MINUTE
from hazecast_ingest.notifications.dispatcher import deliver_due
from tests.support.alerts import MIDNIGHT, decide, episode, record_fault, record_warning
from tests.support.data import listed
from tests.support.webhook import URL_SECRET, set_channels


def take_turns(database, now=MIDNIGHT, turns=1):
    for _ in range(turns):
        deliver_due(database, load_settings(), now)


@pytest.mark.parametrize(
    ("kind", "failure", "success"),
    [
        ("dingtalk", '{"errcode": 310000}', '{"errcode": 0}'),
        ("wecom", f'{{"errcode": 93000, "errmsg": "bad url {URL_SECRET}"}}', '{"errcode": 0}'),
        ("feishu", "<html>a proxy's page</html>", '{"code": 0}'),
        ("webhook", '{"ok": false}', ""),
    ],
)
def test_a_failure_under_http_200_is_tried_again_until_it_is_delivered_once(
    database, hazecast, receiver, monkeypatch, caplog, kind, failure, success
):
    set_channels(monkeypatch, {"kind": kind, "url": receiver.url})
    receiver.answers += [failure, success]
    record_warning(database, episode())
    for seconds, requests in ((0, 1), (5, 1), (11, 2), (3600, 2)):
        take_turns(database, MIDNIGHT + timedelta(seconds=seconds))
        assert len(receiver.requests) == requests
        assert URL_SECRET not in caplog.text + hazecast("notices", "list").out
    [delivery] = listed(hazecast, "notices", "list")
    assert (delivery["attempts"], delivery["error"]) == (2, None)


def test_the_delay_doubles_up_to_a_quarter_of_an_hour_and_ends_after_two_days(
    database, hazecast, receiver, monkeypatch
):
    set_channels(monkeypatch, {"url": receiver.url})
    receiver.status = 503
    record_fault(database, OperationalRule.STALE_MODEL)
    next_times = []
    for hour in range(8):
        take_turns(database, MIDNIGHT + hour * HOUR)
        next_at = listed(hazecast, "notices", "list")[0]["next_at"]
        next_times.append(f"{datetime.fromisoformat(next_at):%M:%S}")
    assert next_times == ["00:10", "00:20", "00:40", "01:20", "02:40", "05:20", "10:40", "15:00"]
    take_turns(database, MIDNIGHT + 2 * DAY)
    assert listed(hazecast, "notices", "list")[0]["next_at"] is None
    assert len(receiver.requests) == 8


def test_a_public_channel_hears_only_of_what_a_person_confirmed(
    any_database, database, receiver, monkeypatch
):
    set_channels(monkeypatch, {"url": receiver.url, "topics": ["public"]})
    record_warning(database, episode())
    take_turns(database)
    decide(database, "confirm")
    decide(database, "withdraw")
    take_turns(database, turns=3)
    assert [body["event"] for body in receiver.bodies] == ["confirmed", "withdrawn"]


def test_warnings_go_first_and_one_alerts_notifications_keep_their_order(
    any_database, database, receiver, monkeypatch
):
    set_channels(monkeypatch, {"url": receiver.url})
    receiver.answers.append('{"ok": false}')
    record_fault(database, OperationalRule.STALE_MODEL)
    record_warning(database, episode())
    decide(database, "confirm", key=2)
    take_turns(database, turns=3)
    take_turns(database, MIDNIGHT + MINUTE, turns=3)
    assert [(body["topic"], body["event"]) for body in receiver.bodies] == [
        ("proposals", "raised"),
        ("operational", "raised"),
        ("proposals", "raised"),
        ("public", "confirmed"),
    ]


def test_a_warning_is_never_announced_after_its_end(database, hazecast, receiver, monkeypatch):
    set_channels(monkeypatch, {"url": receiver.url})
    record_warning(database, episode(until=MIDNIGHT + HOUR))
    take_turns(database, MIDNIGHT + HOUR)
    [delivery] = listed(hazecast, "notices", "list")
    assert "out of date" in delivery["error"]
    assert delivery["next_at"] is None
    assert receiver.requests == []


def test_a_channel_with_a_bad_host_name_blocks_no_other(database, hazecast, receiver, monkeypatch):
    # A name with an empty label cannot be encoded, so no connection is tried.
    mail = {"kind": "email", "url": "smtp://127.0.0..1", "sender": "a@b.example", "to": ["a@b.example"]}
    set_channels(monkeypatch, mail | {"name": "a"}, {"name": "b", "url": receiver.url}, mail | {"name": "c"})
    record_warning(database, episode())
    take_turns(database)
    assert [bool(delivery["error"]) for delivery in listed(hazecast, "notices", "list")] == [
        True,
        False,
        True,
    ]
    assert len(receiver.requests) == 1


def test_what_waits_for_a_removed_channel_is_given_up(database, hazecast, receiver, monkeypatch):
    set_channels(monkeypatch, {"url": receiver.url})
    receiver.status = 503
    record_warning(database, episode())
    take_turns(database)
    set_channels(monkeypatch)
    take_turns(database, MIDNIGHT + HOUR)
    [delivery] = listed(hazecast, "notices", "list")
    assert (delivery["error"], delivery["next_at"]) == ("the channel was removed", None)
