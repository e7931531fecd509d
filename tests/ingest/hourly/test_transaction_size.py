"""Transactions of a recomputation find a size that other writers can live with."""

from hazecast_ingest.hourly.transaction_size import INTERRUPT_AFTER_S, Pace


def settled_duration_s(*, fixed_s, per_station_hour_s):
    """Run many transactions beside a writer that is always waiting, and return how long the last took."""
    pace = Pace()
    for _ in range(40):
        took_s = fixed_s + per_station_hour_s * pace.station_hours
        if pace.interrupt_after_s is not None and took_s > pace.interrupt_after_s:
            pace.note_interrupted()
        else:
            pace.note_finished(took_s)
    return took_s, pace


def test_costly_hours_are_taken_in_small_slices():
    took_s, _ = settled_duration_s(fixed_s=0.05, per_station_hour_s=0.002)
    assert 1 < took_s <= INTERRUPT_AFTER_S


def test_a_high_fixed_cost_does_not_shrink_the_slices_to_nothing():
    took_s, pace = settled_duration_s(fixed_s=1.5, per_station_hour_s=0.00001)
    assert took_s <= INTERRUPT_AFTER_S
    assert pace.station_hours > 10_000


def test_the_smallest_slice_is_left_to_finish():
    _, pace = settled_duration_s(fixed_s=5, per_station_hour_s=0.001)
    assert pace.interrupt_after_s is None
