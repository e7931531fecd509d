import json
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from hazecast.protocol.mqtt_messages import MAX_MESSAGE_BYTES
from hazecast.runtime.mqtt_client import Incoming
from hazecast.times import HOUR
from hazecast_ingest.mqtt.parse import Inbox
from hazecast_ingest.mqtt.writer import store_inbox
from tests.support.data import NODE, at, deliver, exported, report

START = at("2026-06-01T10:00")
OTHER = "0013A20041000002"
pytestmark = pytest.mark.usefixtures("any_database")


def quarters(start, *values, **more):
    return [report(start + index * HOUR / 4, {"pm25": value}, **more) for index, value in enumerate(values)]


@pytest.fixture
def hours(hazecast, tmp_path):
    for station in ("east", "west"):
        hazecast("station", "add", station)
    return lambda: [
        (row["station"], row["start"][11:16], row["value"] or row["flags"])
        for row in exported(hazecast, tmp_path)
    ]


def test_late_and_repeated_reports_give_the_same_hour(database, hazecast, hours, tmp_path):
    hazecast("node", "place", NODE, "east", "--since", "2026-01-01")
    reports = quarters(START, 10, 20, 30, 60)
    deliver(database, reports[2:])
    assert hours() == [("east", "10:00", "incomplete")]
    inbox = deliver(database, [*reports, reports[0] | {"id": "by-another-way"}])
    assert hours() == [("east", "10:00", "30.0")]
    assert len(exported(hazecast, tmp_path, "--raw")) == 4
    assert inbox.receipts == {"roof": [[*(each["id"] for each in reports), "by-another-way"]]}


def test_hourly_values_follow_placements_entered_afterwards(database, hazecast, hours):
    deliver(database, quarters(START, *[10] * 4, *[20] * 4))
    assert hours() == []
    assert "--since 2026-06-01T10:00:00+08:00" in hazecast("node", "place", NODE, "east").out
    hazecast("node", "place", NODE.lower(), "EAST", "--since", "2026-06-01")
    assert hours() == [("east", "10:00", "10.0"), ("east", "11:00", "20.0")]
    hazecast("node", "place", NODE, "west", "--since", "2026-06-01T11:00")
    assert hours() == [("east", "10:00", "10.0"), ("west", "11:00", "20.0")]
    assert [
        (node["address"], node["station"]) for node in json.loads(hazecast("node", "list", "--json").out)
    ] == [(NODE, "west")]
    hazecast("node", "retire", NODE, "--since", "2026-06-01T10:15")
    assert hours() == [("east", "10:00", "incomplete")]


def test_a_swap_within_an_hour_continues_the_series(database, hazecast, hours):
    deliver(database, quarters(START, 10, 10, 999, 999) + quarters(START, 999, 999, 30, 30, node=OTHER))
    hazecast("node", "place", NODE, "east", "--since", "2026-06-01")
    hazecast("node", "retire", NODE, "--since", "2026-06-01T10:30")
    hazecast("node", "place", OTHER, "east", "--since", "2026-06-01T10:30")
    assert hours() == [("east", "10:00", "20.0")]


def test_an_unknown_station_changes_nothing(hazecast, hours):
    assert "Did you mean 'east'?" in hazecast("node", "place", NODE, "eats", code=1).err
    assert "16 hex digits" in hazecast("node", "place", "1234", "east", code=1).err
    assert json.loads(hazecast("node", "list", "--json").out) == []


def test_hours_are_local_in_a_half_hour_zone(database, hazecast, hours, monkeypatch):
    monkeypatch.setenv("HAZECAST_TIMEZONE", "Asia/Kolkata")
    hazecast("node", "place", NODE, "east", "--since", "2026-01-01")
    deliver(database, quarters(at("2026-06-01T10:00+05:30"), 1, 2, 3, 4), zone=ZoneInfo("Asia/Kolkata"))
    assert hours() == [("east", "10:00", "2.5")]


def test_simulated_and_impossible_readings_are_labelled(database, hazecast, hours, tmp_path):
    hazecast("node", "place", NODE, "east", "--since", "2026-01-01")
    deliver(database, [report(START, {"temperature": -100}, simulated=True)])
    assert [(row["value"], row["flags"]) for row in exported(hazecast, tmp_path, "--raw")] == [
        ("-100.0", "out_of_range simulated")
    ]
    assert hours() == [("east", "10:00", "out_of_range simulated")]


def test_bad_reports_are_kept_once_with_a_reason_and_a_receipt(database, hazecast, tmp_path):
    changes = {
        "values.pm25": {"values": {"pm25": float("nan")}},
        "unknown quantity: radon": {"values": {"radon": 1}},
        "values.co": {"values": {"co": "12"}},
        "timezone": {"observed_at": "2026-06-01T10:00"},
        "observed_at": {"observed_at": "1970-01-01T00:00Z"},
        "interval_s": {"interval_s": 0},
        "node": {"node": "\x00"},
        "CRC is wrong": {"values": {}, "error": "CRC is wrong", "payload": "485A"},
    }
    bad = [
        report(START + timedelta(seconds=n), {"pm25": 1}) | change
        for n, change in enumerate(changes.values(), 1)
    ]
    reports = [*bad, report(START, {"pm25": 5})]
    for _ in range(2):
        assert deliver(database, [*reports, 17]).receipts == {"roof": [[each["id"] for each in reports]]}
    kept = {each["content"]: each["reason"] for each in json.loads(hazecast("rejected", "--json").out)}
    assert len(kept) == len(bad) + 1
    for expected, content in zip(changes, bad, strict=True):
        assert expected in kept[json.dumps(content)]
    assert [row["value"] for row in exported(hazecast, tmp_path, "--raw")] == ["5.0"]


def test_a_null_or_an_unknown_quantity_costs_no_other_value(database, hazecast, tmp_path):
    deliver(database, [report(START, {"pm25": 3, "o3": None, "co2": 400})])
    assert [(row["quantity"], row["value"]) for row in exported(hazecast, tmp_path, "--raw")] == [
        ("pm25", "3.0")
    ]
    assert "unknown quantity: co2" in hazecast("rejected").out


def test_malformed_messages_are_kept(database, hazecast):
    inbox = Inbox(START)
    for payload in (b"\xff\x00", b"[" * 100_000, b'{"reports": 1}', b" " * (MAX_MESSAGE_BYTES + 1)):
        inbox.take(Incoming("hazecast/v1/roof/reports", payload, START))
    inbox.take(Incoming("hazecast/v1/\x1b[2J/reports", b'{"reports": []}', START))
    store_inbox(database, inbox)
    assert len(json.loads(hazecast("rejected", "--json").out)) == 5
    assert "\x1b" not in hazecast("rejected").out
    assert not inbox.receipts


def test_a_swap_entered_late_keeps_the_old_nodes_later_placement(database, hazecast, hours):
    deliver(database, quarters(START, *[10] * 12) + quarters(START, *[30] * 8, node=OTHER))
    hazecast("node", "place", NODE, "east", "--since", "2026-06-01")
    hazecast("node", "place", NODE, "west", "--since", "2026-06-01T12:00")
    hazecast("node", "swap", NODE, OTHER, "--since", "2026-06-01T11:00")
    assert sorted(hours()) == [
        ("east", "10:00", "10.0"),
        ("east", "11:00", "30.0"),
        ("west", "12:00", "10.0"),
    ]
