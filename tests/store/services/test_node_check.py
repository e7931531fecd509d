"""What a node check gathers from the store, asked through the API at times that the test sets."""

from datetime import timedelta

import pytest

from tests.support.api import Clock, client_for
from tests.support.data import NODE, at, deliver, report, tell

START = at("2026-06-01T10:00")


class Field:
    """A gateway that is online, a node that reports every minute, and an engineer with a token."""

    def __init__(self, database, hazecast):
        self.database = database
        self.clock = Clock(START)
        self.api = client_for(database, self.clock, hazecast, "operate")
        hazecast("station", "add", "east")
        self.wait_until(0)
        self.send_mean(dated_s=-25)
        self.api.post(f"/v1/nodes/{NODE}/placement", json={"station": "east"})

    def wait_until(self, seconds):
        self.clock.now = START + timedelta(seconds=seconds)
        tell(self.database, "status", {"online": True, "connection": "1"}, self.clock.now)

    def send_mean(self, dated_s, pm25=9):
        mean = report(START + timedelta(seconds=dated_s), {"pm25": pm25}, interval_s=60)
        deliver(self.database, [mean], now=self.clock.now)

    def begin_check(self):
        return self.api.post(f"/v1/nodes/{NODE}/checks").json()["id"]

    def answer_ping(self, check_id):
        finding = {"kind": "node", "text": "It answers.", "data": {"signal_dbm": -60}}
        tell(self.database, "replies", {"id": check_id, "index": 0, "finding": finding}, self.clock.now)

    def outcome(self, check_id):
        check = self.api.get(f"/v1/checks/{check_id}").json()
        return check["verdict"], check["steps"][-1]["hop"]


@pytest.fixture
def field(any_database, database, hazecast):
    return Field(database, hazecast)


def test_a_check_waits_for_a_new_reading_that_is_the_stations(field):
    check_id = field.begin_check()
    field.wait_until(15)
    field.send_mean(dated_s=-15)
    # That mean is dated before the node was placed.
    assert field.outcome(check_id) == ("waiting", "report")
    field.wait_until(75)
    field.send_mean(dated_s=45)
    assert field.outcome(check_id) == ("passed", "api")
    assert field.outcome(field.begin_check()) == ("waiting", "report")


def test_maintenance_does_not_hide_a_bad_sensor_from_the_engineer(field):
    field.api.post(f"/v1/nodes/{NODE}/maintenance", json={"action": "begin"})
    check_id = field.begin_check()
    field.answer_ping(check_id)
    field.wait_until(10)
    field.send_mean(dated_s=5)
    assert field.outcome(check_id) == ("passed", "api")
    field.send_mean(dated_s=8, pm25=999.9)
    assert field.outcome(check_id) == ("failed", "values")
