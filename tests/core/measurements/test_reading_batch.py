"""A batch holds readings by column, and keeps their lines and flags beside them."""

from dataclasses import replace
from datetime import UTC, datetime

from hazecast.geo.station import Place
from hazecast.measurements.reading_batch import ReadingBatch
from hazecast.times import HOUR

START = datetime(2026, 6, 1, tzinfo=UTC)


def batch_of(*all_values):
    rows = {START + hour * HOUR: values for hour, values in enumerate(all_values)}
    return ReadingBatch.from_rows(Place("roof"), 3600, rows)


def test_rows_come_back_as_they_went_in_and_zero_is_a_value():
    batch = batch_of({"pm25": 0, "o3": 4}, {"o3": 5})
    assert list(batch.rows()) == [(START, {"pm25": 0, "o3": 4}), (START + HOUR, {"o3": 5})]
    assert batch.count_values() == 3


def test_dropping_empty_rows_keeps_lines_and_flags_with_their_rows():
    batch = replace(batch_of({"pm25": 1}, {}, {"o3": 2}), flags=[{}, {}, {"o3": "source"}])
    kept = batch.without_empty_rows()
    assert (kept.lines, kept.flags) == ([1, 3], [{}, {"o3": "source"}])
    assert kept.without_empty_rows() == kept


def test_a_batch_keeps_all_rows_with_a_full_column_and_none_without_columns():
    full = batch_of({"pm25": 1}, {"pm25": 2})
    assert full.without_empty_rows() == full
    assert batch_of({}, {}).without_empty_rows().starts == []


def test_a_value_that_the_file_and_the_checks_both_flag_counts_once():
    batch = batch_of({"pm25": -999, "o3": 1}, {"pm25": -999}, {"pm25": 5})
    assert batch.count_flagged() == 2
    assert replace(batch, flags=[{"pm25": "source"}, {}, {"pm25": "source"}]).count_flagged() == 3


def test_a_value_at_full_scale_is_not_counted_as_left_out():
    batch = batch_of({"pm10": 1999.9})
    assert replace(batch, grade="sensor").count_flagged() == 0
