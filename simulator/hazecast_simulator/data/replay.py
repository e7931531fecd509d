"""Moving real history to the present, so that simulated nodes can replay it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from hazecast.measurements.reading_batch import ReadingBatch
from hazecast.times import DAY

# This much of the history is left in the future, for the nodes to report as time goes on.
LEFT_TO_REPLAY = 21 * DAY


def shifted_to(history: Sequence[ReadingBatch], now: datetime) -> list[ReadingBatch]:
    """Shift history in time, so that its last three weeks are still to come at `now`.

    A short history keeps only a quarter of its length ahead. The shift is a whole number of days, which
    keeps the daily cycle.
    """
    first = min(min(batch.starts) for batch in history)
    last = max(max(batch.starts) for batch in history)
    wanted_last = now + min(LEFT_TO_REPLAY, (last - first) / 4)
    shift = ((wanted_last - last) // DAY + 1) * DAY
    return [replace(batch, starts=[start + shift for start in batch.starts]) for batch in history]
