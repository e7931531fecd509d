"""Moving real history to the present."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from hazecast.measurements.reading_batch import ReadingBatch
from hazecast.times import DAY

WEEKS_AHEAD = 21 * DAY


def shifted_to(history: Sequence[ReadingBatch], now: datetime) -> list[ReadingBatch]:
    """By whole days, which keeps the daily cycle, and so that the last weeks are still to come.

    A short history keeps a quarter of its length ahead.
    """
    first = min(min(block.starts) for block in history)
    last = max(max(block.starts) for block in history)
    shift = ((now + min(WEEKS_AHEAD, (last - first) / 4) - last) // DAY + 1) * DAY
    return [replace(block, starts=[start + shift for start in block.starts]) for block in history]
