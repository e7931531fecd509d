"""Deleting old raw readings keeps their hourly values, and freezes them."""

import pytest

from hazecast.settings.definitions import Settings
from hazecast.times import DAY, HOUR, LATEST
from hazecast_ingest.hourly.recompute import refresh_hours
from hazecast_store.services.retention import tidy_readings
from tests.support.data import NODE, deliver, exported, report, store_hours, tell
from tests.support.reports import START, let_days_pass, quarters, watch_placed_node
from tests.support.series import MIDNIGHT, hourly_series


@pytest.fixture
def hours(hazecast, tmp_path):
    return watch_placed_node(hazecast, tmp_path)


def test_old_raw_readings_go_only_if_asked_and_their_hours_stay(
    any_database, database, hazecast, hours, tmp_path
):
    deliver(database, [report(START + day * DAY, {"pm25": day}, interval_s=3600) for day in range(51)])
    before = hours()
    for settings, left in ((Settings(), 51), (Settings(keep_raw_days=35), 36)):
        tidy_readings(database, settings, START + 51 * DAY)
        assert len(exported(hazecast, tmp_path, "--raw")) == left
    hazecast("node", "set", NODE, "--grade", "reference")  # this recomputes its whole history
    refresh_hours(database, Settings(), LATEST)
    assert hours() == before


def test_deleting_raw_readings_freezes_only_the_hours_of_radio_nodes(
    any_database, database, hazecast, tmp_path
):
    def values():
        return [row["value"] for row in exported(hazecast, tmp_path)]

    store_hours(database, {"a": hourly_series("pm25", [100])}, grade="sensor")
    hazecast("node", "place", NODE, "a", "--since", (MIDNIGHT + DAY).isoformat())
    deliver(database, [report(MIDNIGHT + DAY, {"pm25": 7}, interval_s=3600)], now=MIDNIGHT + 2 * DAY)
    let_days_pass(database, MIDNIGHT, 50)
    tidy_readings(database, Settings(keep_raw_days=35), MIDNIGHT + 50 * DAY)
    store_hours(database, {"a": hourly_series("pm25", [10])}, grade="sensor")
    assert values() == ["10.0", "7.0"]
    assert (hazecast("imports", "undo", 2).err, values()) == ("", ["100.0", "7.0"])
    hazecast("imports", "undo", 1)
    assert values() == ["7.0"]
    said = hazecast("node", "maintenance", NODE, "--since", MIDNIGHT.isoformat()).err
    assert "the hours of a in which a radio node stood there" in said
    hazecast("station", "add", "b")
    assert "cannot move" in hazecast("node", "place", NODE, "b", "--since", MIDNIGHT.isoformat(), code=1).err
    unheard = "node", "place", "0013A20040000099", "b", "--since", MIDNIGHT.isoformat()
    assert "cannot move" in hazecast(*unheard, code=1).err
    assert values() == ["7.0"]


def test_readings_that_have_not_reached_their_hours_are_not_deleted(database, hours):
    let_days_pass(database, START + 14 * DAY, 36)
    tell(database, "reports", {"reports": quarters(START, 1, 2, 3, 4)}, START + HOUR)
    settings = Settings(keep_raw_days=35)
    assert tidy_readings(database, settings, START + 50 * DAY) == 0
    refresh_hours(database, settings, LATEST)
    assert tidy_readings(database, settings, START + 50 * DAY) == 4
    assert hours() == [("10:00", "pm25", "2.5")]


def freeze_until_day_15(database):
    let_days_pass(database, MIDNIGHT, 50)
    tidy_readings(database, Settings(keep_raw_days=35), MIDNIGHT + 50 * DAY)


def flag_and_revoke(hazecast):
    period = "--since", MIDNIGHT.isoformat(), "--until", (MIDNIGHT + HOUR).isoformat()
    hazecast("flag", "set", "east", *period, "--reason", "a mistake")
    hazecast("flag", "revoke", 1)


@pytest.mark.parametrize("grade", ["reference", "sensor"])
def test_a_frozen_hour_keeps_its_value_when_a_sensors_file_is_imported_beside_it(
    database, hazecast, hours, grade
):
    hazecast("node", "set", NODE, "--grade", grade)
    deliver(database, [report(MIDNIGHT, {"pm25": 7, "temperature": 20}, interval_s=3600)])
    freeze_until_day_15(database)
    # The means of a node at full scale are kept apart at any station.
    store_hours(database, {"east": hourly_series("pm25", [1000])}, grade="sensor")
    flag_and_revoke(hazecast)
    assert hours() == [("00:00", "pm25", "7.0"), ("00:00", "temperature", "20.0")]


def test_a_reference_that_is_imported_late_stays_beside_the_frozen_means_of_a_sensor(
    database, hazecast, hours
):
    store_hours(database, {"east": {MIDNIGHT - HOUR: {"pm25": 10}}})
    deliver(database, quarters(MIDNIGHT, 30, 30, 30, 30))
    freeze_until_day_15(database)
    store_hours(database, {"east": {MIDNIGHT: {"pm25": 20, "temperature": 15}}})
    flag_and_revoke(hazecast)
    assert hours() == [("23:00", "pm25", "10.0"), ("00:00", "pm25", "20.0"), ("00:00", "temperature", "15.0")]
