from datetime import timedelta

from hazecast.geo.station import Place
from hazecast.measurements.reading_batch import ReadingBatch
from hazecast.times import DAY
from hazecast_simulator.data.replay import shifted_to
from tests.support.data import CLEAN_AIR, at, steady

START = at("2026-06-01T10:00")


def test_history_moves_by_whole_days_with_three_weeks_ahead():
    block = ReadingBatch.from_rows(Place("roof"), 3600, steady(at("2015-01-01T05:00"), 2400, CLEAN_AIR))
    [shifted] = shifted_to([block], START)
    assert (shifted.starts[0] - block.starts[0]) % DAY == timedelta(0)
    assert 21 * DAY <= shifted.starts[-1] - START <= 22 * DAY
