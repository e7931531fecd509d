"""Counting the hourly values that carry a flag, whether a check or a person set it."""

from collections import Counter
from typing import NamedTuple

from sqlalchemy import Connection

from hazecast.measurements.flags import Flag
from hazecast.measurements.quantities import Quantity
from hazecast.times import Period
from hazecast_store.services import stations
from hazecast_store.tables import hourly_values


class FlagCount(NamedTuple):
    """How many hourly values of one station and quantity carry one flag."""

    station: str
    quantity: Quantity
    flag: Flag
    # Some flags only cast doubt, and leave the value in use.
    still_valid: bool
    hours: int


def count_flagged_hours(connection: Connection, period: Period) -> list[FlagCount]:
    """Return the counts for a period, ordered by station, quantity and flag."""
    flag_counts = []
    # One station is read at a time, because all history of a large city would not fit in memory.
    for station in stations.list_all(connection):
        counter: Counter[tuple[Quantity, Flag, bool]] = Counter()
        for _, _, hour in hourly_values.flagged(connection, [station.key], period.start, period.end):
            for quantity, flag in hour.flags.items():
                counter[quantity, flag, quantity in hour.values] += 1
        for (quantity, flag, still_valid), hours in sorted(counter.items()):
            flag_counts.append(FlagCount(station.id, quantity, flag, still_valid, hours))
    return flag_counts
