"""Finding the hours that new readings change although they lie in other hours.

A sample counts at its earliest time. So when a gateway brings it with an earlier time than another did, the
hour of that other time loses it.
"""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from hazecast.times import Period, hour_start, merge_periods
from hazecast_store.db.engine import Connection
from hazecast_store.services import samples
from hazecast_store.tables.recompute_queue import DirtyRange


def later_copies(
    connection: Connection, ranges: Iterable[DirtyRange], zone: ZoneInfo, before: datetime
) -> list[DirtyRange]:
    """Return the ranges to recompute along with some queued ones. Hours from `before` on stay queued."""
    hours_by_node: dict[int, set[Period]] = defaultdict(set)
    for dirty in ranges:
        if dirty.is_of_live_readings:
            hour = Period.hour(hour_start(dirty.first, zone))
            for node_key in dirty.node_keys:
                hours_by_node[node_key].add(hour)
    nodes_by_period = defaultdict(list)
    for node_key, hours in hours_by_node.items():
        for period in merge_periods(hours):
            nodes_by_period[period].append(node_key)

    further = []
    for period, node_keys in nodes_by_period.items():
        for node_key, later in samples.note_new_readings(connection, node_keys, period):
            if later.start < before:
                last = min(later.end, before) - timedelta.resolution
                further.append(
                    DirtyRange(node_keys=[node_key], station_key=None, first=later.start, last=last)
                )
    return further
