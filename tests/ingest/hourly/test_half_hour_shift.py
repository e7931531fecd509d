"""Hours in a zone whose clocks shift by half an hour."""

from zoneinfo import ZoneInfo

import pytest

from hazecast.geo.station import Place
from hazecast.measurements.hourly_mean import Hour
from hazecast.measurements.reading_batch import ReadingBatch
from hazecast.times import EARLIEST, HOUR, LATEST
from hazecast_ingest.files.importer import Importer
from hazecast_store.services import stations
from hazecast_store.tables import hourly_values, recompute_queue
from hazecast_store.tables.recompute_queue import DirtyRange
from tests.support.data import NODE, at, deliver, exported, report

LORD_HOWE = ZoneInfo("Australia/Lord_Howe")


@pytest.fixture(autouse=True)
def island(hazecast, monkeypatch):
    monkeypatch.setenv("HAZECAST_TIMEZONE", LORD_HOWE.key)
    hazecast("station", "add", "island")
    hazecast("node", "place", NODE, "island", "--since", "2025-01-01")


def send_hours(database, start, count):
    """Send four samples in each hour, whose value is the hour's number."""
    reports = [report(start + n * HOUR / 4, {"temperature": n // 4 % 30}) for n in range(4 * count)]
    deliver(database, reports, zone=LORD_HOWE)


def history(hazecast, tmp_path):
    return [(at(row["start"]), float(row["value"])) for row in exported(hazecast, tmp_path)]


@pytest.mark.parametrize("day_before_shift", ["2025-10-04", "2026-04-04"])
def test_every_hour_across_a_shift_has_its_value(database, hazecast, tmp_path, day_before_shift):
    start = at(f"{day_before_shift}T00:00+10:30")
    send_hours(database, start, 71)
    assert history(hazecast, tmp_path) == [(start + n * HOUR, n % 30) for n in range(71)]
    with database.read() as connection:
        [station] = stations.list_all(connection)
        by_hour = hourly_values.between(connection, [station.key], start, start + 71 * HOUR)[station.key]
    assert len(by_hour) == 71


def test_hours_that_were_stored_by_the_summer_clock_open_and_are_derived_again(database, hazecast, tmp_path):
    start = at("2026-01-10T00:00+10:30")
    send_hours(database, start, 3)
    with database.write() as connection:
        [station] = stations.list_all(connection)
        hourly_values.clear(connection, [station.key], EARLIEST, LATEST)
        by_the_clock = at("2026-01-10T02:00+11:00")
        hourly_values.add_hours(connection, {(station.key, by_the_clock): Hour({"temperature": 1.5})})
        # The upgrade queues every stored hour.
        recompute_queue.mark(connection, [DirtyRange([], station.key, start, start + 2 * HOUR)])
    assert "island" in hazecast("station", "list").out
    deliver(database, [], zone=LORD_HOWE)
    assert history(hazecast, tmp_path) == [(start + n * HOUR, n) for n in range(3)]


def test_hours_that_were_imported_by_the_summer_clock_are_put_in_step(any_database, database):
    by_the_clock = at("2026-01-10T02:00+11:00")
    batch = ReadingBatch.from_rows(Place("island"), HOUR.seconds, {by_the_clock: {"pm25": 5}})
    with database.write(lock="network") as connection:
        Importer(connection, "test", by_the_clock).add_batches([batch])
        # The upgrade queues every stored hour.
        stations.queue_all_hours(connection, {stations.get(connection, "island").key})
    deliver(database, [], zone=LORD_HOWE)
    with database.read() as connection:
        assert hourly_values.newest_start(connection) == at("2026-01-10T01:00+10:30")


@pytest.mark.parametrize(("zone", "day"), [(LORD_HOWE.key, "2026-01-10"), ("America/Caracas", "2014-06-01")])
def test_hours_by_a_shifted_clock_are_refused_with_a_remedy_that_works(
    hazecast, tmp_path, monkeypatch, zone, day
):
    def imported(minutes, code):
        rows = [f"hall,{day} 0{hour}:{minute},{10 * hour}\n" for hour in (1, 2, 3) for minute in minutes]
        path = tmp_path / "hours.csv"
        path.write_text("station,time,pm25\n" + "".join(rows))
        return hazecast("import", path, "--timezone", zone, "--stamp", "start", code=code)

    monkeypatch.setenv("HAZECAST_HOME", str(tmp_path / "elsewhere"))
    monkeypatch.setenv("HAZECAST_TIMEZONE", zone)
    refusal = imported(["00"], code=1).err
    assert "The time zone is not at fault" in refusal
    assert "once for every 30 minutes" in refusal
    imported(["00", "30"], code=0)
    assert [row["value"] for row in exported(hazecast, tmp_path) if row["value"]] == ["15.0", "25.0"]
