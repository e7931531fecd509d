"""A later import corrects an earlier one, and an hour is averaged at one interval."""

from hazecast.times import MINUTE
from hazecast_ingest.hourly.import_precedence import rows_that_count
from hazecast_store.tables.readings import StoredReading
from tests.support.reports import START


def row(import_key, values, *, flags=None, minute=0, interval_s=3600):
    return StoredReading(1, START + minute * MINUTE, import_key, interval_s, None, None, values, flags or {})


def counted_values(*rows):
    return [counted.values for counted in rows_that_count(rows) if counted.values]


def test_a_later_import_replaces_only_the_quantities_that_it_has():
    assert counted_values(row(1, {"pm25": 10, "o3": 40}), row(2, {"pm25": 20})) == [{"pm25": 20, "o3": 40}]


def test_a_sentinel_replaces_nothing():
    sentinel = row(2, {"pm25": -999}, flags={"pm25": "sentinel"})
    assert counted_values(row(1, {"pm25": 10}), sentinel) == [{"pm25": 10}]


def test_finer_samples_replace_an_hourly_mean_only_if_they_cover_the_hour():
    hourly_mean = row(1, {"pm25": 10})
    samples = [row(2, {"pm25": 20}, minute=minute, interval_s=900) for minute in (0, 15, 30)]
    assert counted_values(hourly_mean, *samples) == [{"pm25": 20}] * 3
    assert counted_values(hourly_mean, *samples[:2]) == [{"pm25": 10}]
