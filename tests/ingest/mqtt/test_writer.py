"""Reports are stored once, and what cannot be stored is kept with its reason."""

import json
from datetime import timedelta

import pytest

from hazecast.protocol.mqtt_messages import MAX_MESSAGE_BYTES
from hazecast.runtime.mqtt_inbox import IncomingMessage
from hazecast.times import DAY, HOUR
from hazecast_ingest.mqtt.parse import Inbox
from hazecast_ingest.mqtt.writer import ReportOutcomes, store_inbox
from tests.support.data import NODE, deliver, exported, listed, report
from tests.support.reports import START, payload_report, quarters, watch_two_stations

pytestmark = pytest.mark.usefixtures("any_database")


@pytest.fixture
def hours(hazecast, tmp_path):
    return watch_two_stations(hazecast, tmp_path)


def test_late_and_repeated_reports_give_the_same_hour(database, hazecast, hours, tmp_path):
    hazecast("node", "place", NODE, "east", "--since", "2026-01-01")
    reports = quarters(START, 10, 20, 30, 60)
    deliver(database, reports[2:])
    assert hours() == [("east", "10:00", "incomplete")]
    inbox = deliver(database, [*reports, reports[0] | {"id": "by-another-way"}])
    assert hours() == [("east", "10:00", "30.0")]
    assert len(exported(hazecast, tmp_path, "--raw")) == 4
    assert inbox.receipts == {"roof": [[*(sent["id"] for sent in reports), "by-another-way"]]}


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
        assert deliver(database, [*reports, 17]).receipts == {"roof": [[sent["id"] for sent in reports]]}
    kept = {rejection["content"]: rejection["reason"] for rejection in listed(hazecast, "rejected")}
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


def test_a_boot_field_that_is_no_boot_number_is_ignored(database, hazecast, tmp_path):
    deliver(database, [report(START, {"pm25": 3}, boot="2026-05-30T08:00Z")])
    assert [row["value"] for row in exported(hazecast, tmp_path, "--raw")] == ["3.0"]


def test_malformed_messages_are_kept(database, hazecast):
    inbox = Inbox(START)
    for payload in (b"\xff\x00", b"[" * 100_000, b'{"reports": 1}', b" " * (MAX_MESSAGE_BYTES + 1)):
        inbox.take(IncomingMessage("hazecast/v1/roof/reports", payload, START))
    inbox.take(IncomingMessage("hazecast/v1/\x1b[2J/reports", b'{"reports": []}', START))
    store_inbox(database, inbox)
    assert len(json.loads(hazecast("rejected", "--json").out)) == 5
    assert "\x1b" not in hazecast("rejected").out
    assert not inbox.receipts


def test_a_simulated_payload_that_ingest_decodes_is_labelled(database, hazecast, hours, tmp_path):
    hazecast("node", "place", NODE, "east", "--payload", "text", "--channel", "dust=pm10")
    deliver(database, [payload_report(START, b"dust=7\n", simulated=True)])
    [row] = exported(hazecast, tmp_path, "--raw")
    assert (row["value"], row["flags"]) == ("7.0", "simulated")


def test_each_report_is_counted_by_what_became_of_it(database):
    sound = report(START, {"pm25": 5})
    batch = {"reports": [sound, sound | {"id": "again"}, report(START + HOUR, {"radon": 1})]}
    inbox = Inbox(START + DAY)
    inbox.take(IncomingMessage("hazecast/v1/roof/reports", json.dumps(batch).encode(), START + DAY))
    assert store_inbox(database, inbox) == ReportOutcomes(stored=1, duplicate=1, rejected=1)
    assert store_inbox(database, inbox) == ReportOutcomes(stored=0, duplicate=2, rejected=0)
