"""What the store knows of nodes and gateways, and payloads that ingest decodes."""

from datetime import timedelta

import pytest

from hazecast.network_health import NodeHealth
from hazecast.node_check import Evidence, judge, verdict
from hazecast.settings import Settings, load_settings
from hazecast.times import DAY, HOUR, LATEST, utc_now
from hazecast_ingest.chores import tidy_readings
from hazecast_ingest.hourly import refresh_hours
from hazecast_store import network
from tests.support.data import NODE, at, deliver, exported, listed, report, tell

START = at("2026-06-01T10:00")
MINUTE = timedelta(minutes=1)


def raw(moment, payload, **more):
    return {
        "id": f"{moment.timestamp()}",
        "node": NODE,
        "observed_at": moment.isoformat(),
        "error": "unset",
        "payload": payload.hex(),
    } | more


def health(database, now):
    with database.read() as connection:
        return network.health(connection, load_settings(), now)


@pytest.fixture
def hours(hazecast, tmp_path):
    hazecast("station", "add", "east")
    hazecast("node", "place", NODE, "east", "--since", "2026-01-01")
    return lambda: [
        (row["start"][11:16], row["quantity"], row["value"] or row["flags"])
        for row in exported(hazecast, tmp_path)
    ]


def test_kept_payloads_are_decoded_once_the_format_is_set(any_database, database, hazecast, hours):
    kept = [raw(START + 5 * n * MINUTE, b"dust=%d\n" % n) for n in range(12)] + [
        raw(START - HOUR, b"booting\n")
    ]
    deliver(database, kept)
    assert (hours(), listed(hazecast, "node", "list")[0]["reports"]["undecodable"]) == ([], 13)
    said = hazecast("node", "place", NODE, "east", "--payload", "text", "--channel", "dust=pm10").out
    assert "12 kept payloads are decoded now. 1 still do not" in said
    deliver(database, [*kept, raw(START + HOUR, b"dust=7\n")])
    counts = listed(hazecast, "node", "list")[0]["reports"]
    assert (hours(), counts["stored"], counts["undecodable"]) == (
        [("10:00", "pm10", "5.5"), ("11:00", "pm10", "incomplete")],
        13,
        1,
    )
    assert "no value that Hazecast knows" in hazecast("rejected").out


def test_a_misbehaving_zcl_sensor_is_stored_flagged_and_left_out(database, hazecast, hours, tmp_path):
    hazecast("node", "set", NODE, "--payload", "zcl")
    good, bad = bytes.fromhex("18200A000029B10A"), bytes.fromhex("18A80A000029F0D8")
    deliver(
        database, [raw(START + 10 * n * MINUTE, bad if n == 2 else good, cluster=0x0402) for n in range(6)]
    )
    assert hours() == [("10:00", "temperature", "27.37")]
    assert ("-100.0", "out_of_range") in [
        (row["value"], row["flags"]) for row in exported(hazecast, tmp_path, "--raw")
    ]


@pytest.mark.parametrize(
    ("seconds", "expected"),
    [
        (range(0, 3600, 60), "4.0"),
        ([burst + frame for burst in range(0, 3600, 300) for frame in range(10)], "4.0"),
        ([*range(0, 600, 60), *range(3000, 3600, 60)], "incomplete"),
    ],
)
def test_an_interval_that_no_payload_carries_is_inferred_or_given(
    database, hazecast, hours, seconds, expected
):
    deliver(
        database, [report(START + timedelta(seconds=each), {"pm25": 4}, interval_s=None) for each in seconds]
    )
    assert hours() == [("10:00", "pm25", expected)]
    hazecast("node", "set", NODE, "--interval", 10)
    assert hours() == [("10:00", "pm25", "incomplete")]


def test_maintenance_can_be_back_dated_ended_and_taken_back(any_database, database, hazecast, hours):
    deliver(database, [report(START + n * HOUR, {"pm25": n}, interval_s=3600) for n in range(3)])
    hazecast("node", "maintenance", NODE, "--since", "2026-06-01T11:00")
    assert [value for *_, value in hours()] == ["0.0", "maintenance", "maintenance"]
    hazecast("node", "maintenance", NODE, "--end", "--until", "2026-06-01T12:00")
    assert [value for *_, value in hours()] == ["0.0", "maintenance", "2.0"]
    hazecast("flag", "revoke", 1)
    assert [value for *_, value in hours()] == ["0.0", "1.0", "2.0"]


def test_a_dead_node_and_an_old_retained_status_stay_offline_across_restarts(any_database, database, hours):
    status = {
        "online": True,
        "sent_at": START.isoformat(),
        "nodes": {NODE: {"heard_at": START.isoformat(), "received": 5, "lost": 2}},
    }
    tell(database, "status", status, START)
    deliver(
        database,
        [report(START, {"pm25": 1, "battery": 2.5}, interval_s=60), report(START + DAY, {"pm25": 2})],
        now=START,
    )
    [node], [gateway] = health(database, START + MINUTE)
    assert (node.online, node.concerns, node.last_reading, gateway.online) == (
        True,
        ["low_battery"],
        START,
        True,
    )
    tell(database, "status", status, START + HOUR, retained=True)
    [node], [gateway] = health(database, START + HOUR)
    assert (node.online, node.last_seen, node.reports.lost_on_air) == (False, START, 2)
    assert (gateway.online, gateway.last_seen, gateway.clock_skew_s) == (False, START, 0)


def test_old_raw_readings_go_only_if_asked_and_their_hours_stay(
    any_database, database, hazecast, hours, tmp_path
):
    deliver(database, [report(START + day * DAY, {"pm25": day}, interval_s=3600) for day in (0, 50)])
    before = hours()
    for settings, left in ((Settings(), 2), (Settings(keep_raw_days=35), 1)):
        tidy_readings(database, settings, START + 51 * DAY)
        assert len(exported(hazecast, tmp_path, "--raw")) == left
    hazecast("node", "set", NODE, "--grade", "reference")  # this recomputes its whole history
    refresh_hours(database, Settings(), LATEST)
    assert hours() == before


@pytest.mark.parametrize(
    ("waited_s", "heard", "ping", "reason", "expected"),
    [
        (5, False, {"signal_dbm": -60}, None, ("waiting", "report")),
        (200, False, {"signal_dbm": -60}, None, ("failed", "report")),
        (200, False, "It did not answer.", None, ("failed", "radio")),
        (5, True, "It did not answer.", None, ("waiting", "store")),
        (50, True, {"signal_dbm": -60}, None, ("failed", "store")),
        (5, True, {"signal_dbm": -60}, "its format is not set", ("failed", "payload")),
    ],
)
def test_a_check_names_the_hop(database, hours, waited_s, heard, ping, reason, expected):
    began = utc_now().replace(microsecond=0)
    tell(database, "status", {"online": True, "sent_at": began.isoformat()}, began)
    deliver(database, [report(began - MINUTE / 2, {"pm25": 1}, interval_s=60)], now=began)
    [node], [gateway] = health(database, began)
    node = NodeHealth(**dict(node) | ({"last_seen": began} if heard else {}))
    steps = judge(
        Evidence(began, began + timedelta(seconds=waited_s), gateway, node, ping, {}, {}, reason), 2.9
    )
    assert (verdict(steps), steps[-1].hop) == expected
