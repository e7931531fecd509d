"""The routes for gateways and radio commands."""

import pytest

from tests.support.api import Clock, client_for
from tests.support.data import at, tell

NOW = at("2026-06-01T10:00")


@pytest.fixture
def api(database, hazecast):
    tell(database, "status", {"online": True, "connection": "1"}, NOW)
    return client_for(database, Clock(NOW), hazecast, "operate")


def test_findings_can_be_read_as_they_come(api, database):
    sent = api.post("/v1/gateways/roof/commands", json={"kind": "scan"})
    assert (sent.status_code, sent.json()["state"], sent.json()["next"]) == (202, "waiting", 0)
    command_id = sent.json()["id"]
    for index, text in enumerate(["first", "second"]):
        reply = {"id": command_id, "index": index, "finding": {"kind": "note", "text": text}}
        tell(database, "replies", reply, NOW)
    later = api.get(f"/v1/commands/{command_id}?first=1").json()
    assert ([finding["text"] for finding in later["findings"]], later["next"]) == (["second"], 2)
    assert api.get(f"/v1/commands/{command_id}?first=2").json()["next"] == 2


def test_a_command_for_an_unknown_gateway_is_a_conflict(api):
    reply = api.post("/v1/gateways/cellar/commands", json={"kind": "scan"})
    assert (reply.status_code, reply.json()["code"]) == (409, "gateway_unavailable")


def test_a_watch_with_settings_that_can_never_decode_is_refused_as_the_command_refuses_it(api, hazecast):
    reply = api.post("/v1/gateways/roof/commands", json={"kind": "watch", "payload": {"format": "pins"}})
    assert reply.status_code == 422
    assert reply.json()["detail"] in hazecast("radio", "watch", "--payload", "pins", code=1).err


def test_a_ping_that_began_no_check_is_not_a_check(api):
    ping = {"kind": "ping", "address": "0013A20041AEB54E"}
    command_id = api.post("/v1/gateways/roof/commands", json=ping).json()["id"]
    assert api.get(f"/v1/checks/{command_id}").status_code == 404
