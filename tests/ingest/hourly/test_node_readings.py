"""How a node's samples are flagged and weighted before they are averaged."""

from datetime import timedelta

import pytest

from hazecast.geo.station import Place
from hazecast.measurements.reading_batch import ReadingBatch
from hazecast.settings.definitions import Settings
from hazecast.times import HOUR, LATEST
from hazecast_ingest.files.importer import Importer
from hazecast_ingest.hourly.recompute import refresh_hours
from tests.support.data import NODE, deliver, exported, report
from tests.support.reports import START, watch_placed_node
from tests.support.series import MIDNIGHT


@pytest.fixture
def hours(hazecast, tmp_path):
    return watch_placed_node(hazecast, tmp_path)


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
        database,
        [report(START + timedelta(seconds=second), {"pm25": 4}, interval_s=None) for second in seconds],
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


@pytest.mark.parametrize(
    ("minutes", "value"),
    [
        ([1, 4, 12, 19, 31, 38, 46, 54], "10.0"),
        ([0, 5, 15, 25, 30, 40, 45, 55], ""),
        ([1, 4, 12, 19, 27], ""),
    ],
)
def test_a_logger_without_a_fixed_pace_covers_the_time_between_its_samples(
    database, hazecast, tmp_path, minutes, value
):
    rows = {MIDNIGHT + timedelta(minutes=minute): {"pm25": 10} for minute in minutes}
    with database.write(lock="network") as connection:
        Importer(connection, "test", MIDNIGHT).add_batches([ReadingBatch.from_rows(Place("a"), 300, rows)])
    refresh_hours(database, Settings(), LATEST)
    assert [row["value"] for row in exported(hazecast, tmp_path)] == [value]


def test_a_lone_wild_sample_is_left_out_of_its_hour(database, hazecast, tmp_path):
    hazecast("station", "add", "a")
    hazecast("node", "place", NODE, "a", "--since", "2026-01-01")
    deliver(
        database,
        [
            report(MIDNIGHT + timedelta(minutes=n), {"pm25": 800 if n == 9 else 10}, interval_s=60)
            for n in range(60)
        ],
    )
    assert [(row["value"], row["flags"]) for row in exported(hazecast, tmp_path)] == [("10.0", "raw")]


def test_a_burst_neither_takes_over_an_hour_nor_makes_one(database, hours):
    def burst(start):
        return [
            report(start + timedelta(seconds=n / 50), {"pm25": 152}, interval_s=60, sequence=100 + n)
            for n in range(250)
        ]

    usual = [report(START + timedelta(minutes=n), {"pm25": 42}, interval_s=60, sequence=n) for n in range(60)]
    deliver(database, usual + burst(START + timedelta(minutes=20, seconds=10)) + burst(START + HOUR))
    [(_, _, with_burst), burst_alone] = hours()
    # The burst shares one of the 60 minutes with a usual sample.
    assert float(with_burst) == pytest.approx(43.83, abs=0.01)
    assert burst_alone == ("11:00", "pm25", "incomplete")
