"""What the store knows of nodes and gateways, and payloads that ingest decodes."""

from datetime import timedelta

import pytest

from hazecast.settings.loader import load_settings
from hazecast.settings.model import Settings
from hazecast.times import DAY, HOUR, LATEST
from hazecast_ingest.hourly.recompute import refresh_hours
from hazecast_store.services import network_health
from hazecast_store.services.retention import tidy_readings
from tests.support.api import Clock, client_for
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
        return network_health.health(connection, load_settings(), now)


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


def test_a_payload_that_comes_again_after_its_scale_changed_is_stored_once(database, hazecast, hours):
    for scale in (1, 10):
        hazecast("node", "set", NODE, "--payload", "text", "--channel", f"1=pm25*{scale}")
        deliver(database, [raw(START, b"7\n7\n")])
    assert listed(hazecast, "node", "list")[0]["reports"]["stored"] == 2


def test_each_report_counts_once_and_an_old_payload_is_no_sign_of_life(any_database, database, hours):
    odd = [{"pm25": 1, "radon": 1}, {"radon": 1}]
    reports = [report(START + n * MINUTE, values) for n, values in enumerate(odd)]
    deliver(database, [*reports, raw(START + 2 * MINUTE, b"?")], now=START + DAY)
    [node], _ = health(database, START + DAY)
    assert (node.online, node.last_seen) == (False, START + 2 * MINUTE)
    deliver(database, [report(START, {"pm25": 1e300})], now=START + DAY)
    [node], _ = health(database, START + DAY)
    assert (node.reports.stored, node.reports.undecodable) == (1, 3)


def test_a_clock_in_the_year_9999_breaks_no_later_status(database):
    tell(database, "status", {"online": True, "sent_at": "9999-12-31T00:00Z"}, START)
    tell(database, "status", {"online": True, "sent_at": START.isoformat()}, START + HOUR, retained=True)
    _, [gateway] = health(database, START + HOUR)
    assert (gateway.online, gateway.last_seen) == (False, START)


def test_a_check_waits_for_a_new_reading_that_is_the_stations(database, hazecast):
    def after(seconds, dated_s=None):
        clock.now = START + timedelta(seconds=seconds)
        tell(database, "status", {"online": True, "connection": "1"}, clock.now)
        if dated_s is not None:
            mean = report(START + timedelta(seconds=dated_s), {"pm25": 9}, interval_s=60)
            deliver(database, [mean], now=clock.now)

    def outcome(check_id):
        check = api.get(f"/v1/checks/{check_id}").json()
        return check["verdict"], check["steps"][-1]["hop"]

    hazecast("station", "add", "east")
    clock = Clock(START)
    api = client_for(database, clock, hazecast, "operate")
    after(0, dated_s=-25)
    api.post(f"/v1/nodes/{NODE}/placement", json={"station": "east"})
    first = api.post(f"/v1/nodes/{NODE}/checks").json()["id"]
    after(15, dated_s=-15)
    assert outcome(first) == ("waiting", "report")
    after(75, dated_s=45)
    assert outcome(first) == ("passed", "api")
    assert outcome(api.post(f"/v1/nodes/{NODE}/checks").json()["id"]) == ("waiting", "report")


def test_a_nodes_own_interval_decides_whether_its_latest_reading_is_stale(database, hazecast, hours):
    deliver(database, [report(START, {"pm25": 9}, interval_s=None)])
    hazecast("node", "set", NODE, "--interval", 60)
    api = client_for(database, Clock(START + 10 * MINUTE), hazecast, "read")
    assert api.get("/v1/stations/east/latest").json()["values"]["pm25"]["stale"] is True


def test_the_brokers_memory_brings_no_forgotten_gateway_back(database, hazecast):
    tell(database, "status", {"online": False}, START)
    [gateway] = health(database, START)[1]
    hazecast("gateways", "--forget", gateway.id)
    tell(database, "status", {"online": False}, START, retained=True)
    assert health(database, START)[1] == []
