"""The life of a radio command in the store, from its submission to its outcome."""

from datetime import timedelta

import pytest

from hazecast.protocol.radio_commands import Scan, Setup
from hazecast_store.services import radio_commands
from hazecast_store.services.context import Actor
from hazecast_store.services.radio_commands import GatewayUnavailableError
from tests.support.data import at, listed, tell

NOW = at("2026-06-01T10:00")
SCAN = Scan(kind="scan")
LINK_KEY = "5A" * 16
SETUP = Setup(kind="setup", role="coordinator", pan_id="0000000000001234", key=LINK_KEY)


@pytest.fixture(autouse=True)
def gateway_roof(any_database, database):
    tell(database, "status", {"online": True, "connection": "first"}, NOW)


def after(seconds):
    return NOW + timedelta(seconds=seconds)


def submit(database, request=SCAN, gateway_id="roof", now=NOW):
    with database.write() as connection:
        return radio_commands.submit(connection, gateway_id, request, Actor("user field", now))


def claim(database, now):
    with database.write() as connection:
        return radio_commands.claim(connection, now)


def progress(database, command_id, now):
    with database.read() as connection:
        return radio_commands.progress(connection, command_id, now)


def test_a_command_is_handed_out_once_and_only_its_gateway_can_answer(database):
    command_id = submit(database)
    assert progress(database, command_id, NOW).state == "waiting"
    [(gateway_id, command)] = claim(database, after(20))
    assert (gateway_id, command.id, command.connection) == ("roof", command_id, "first")
    assert claim(database, after(20)) == []

    tell(database, "replies", {"id": command_id, "index": 0, "outcome": "done"}, NOW, gateway="other")
    assert progress(database, command_id, after(21)).state == "running"
    tell(database, "replies", {"id": command_id, "index": 0, "outcome": "failed", "error": "No radio."}, NOW)
    ended = progress(database, command_id, after(3600))
    assert (ended.state, ended.error) == ("failed", "No radio.")


@pytest.mark.parametrize(("waited_s", "relayed_keys"), [(1, [LINK_KEY]), (21, [])])
def test_a_link_key_is_erased_when_its_command_is_claimed(database, hazecast, waited_s, relayed_keys):
    submit(database, SETUP)
    assert [command.request.key for _, command in claim(database, after(waited_s))] == relayed_keys
    with database.read() as connection:
        rows = connection.exec_driver_sql("SELECT * FROM radio_commands").all()
    [entry] = listed(hazecast, "audit")
    assert "0000000000001234" in entry["action"]
    assert LINK_KEY not in f"{rows} {entry}"


def test_a_command_that_expires_says_which_hop_did_not_act(database):
    unanswered = submit(database)
    claim(database, NOW)
    unclaimed = submit(database)
    assert "`hazecast ingest` runs" in progress(database, unclaimed, after(21)).error
    assert progress(database, unanswered, after(60)).state == "running"
    assert "gateway did not answer" in progress(database, unanswered, after(61)).error


@pytest.mark.parametrize(
    ("gateway_id", "waited_s", "reason"),
    [
        ("cellar", 0, "no gateway 'cellar'"),
        ("a\x00b", 0, "no gateway"),
        ("roof", 121, "is offline"),
        ("old", 0, "takes no commands"),
    ],
)
def test_a_command_is_refused_and_not_queued(database, gateway_id, waited_s, reason):
    tell(database, "status", {"online": True}, NOW, gateway="old")
    with pytest.raises(GatewayUnavailableError, match=reason):
        submit(database, gateway_id=gateway_id, now=after(waited_s))
    with database.read() as connection:
        assert not radio_commands.any_waiting(connection)
