"""Whether a station monitors a pollutant.

The answer decides what an absent value means. If the pollutant is monitored, the value is missing, and the
index is partial or withheld. If it is not, the index is given from the other pollutants.

A station monitors a pollutant in a period if it sensed it in that period or in the 30 days before. An hour
counts as sensed even if its value was flagged, because a broken analyser is still an analyser.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from datetime import datetime

from hazecast.measurements.quantities import POLLUTANTS, Pollutant
from hazecast.times import DAY, Period

MONITORED_WITHIN = 30 * DAY


def monitoring_window(period: Period) -> Period:
    """Return the span in which one sensed hour makes a pollutant count as monitored in `period`."""
    return Period(period.start - MONITORED_WITHIN, period.end)


def monitored_pollutants(
    sensed_hours: Mapping[Pollutant, Sequence[datetime]], period: Period
) -> list[Pollutant]:
    """Return the pollutants that a station monitors in a period.

    `sensed_hours` has the starts of the hours in which the station sensed each pollutant, oldest first.
    """
    window = monitoring_window(period)
    monitored = []
    for pollutant in POLLUTANTS:
        starts = sensed_hours.get(pollutant, ())
        first_in_window = bisect_left(starts, window.start)
        if first_in_window < len(starts) and starts[first_in_window] < window.end:
            monitored.append(pollutant)
    return monitored
