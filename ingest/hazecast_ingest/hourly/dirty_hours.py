"""Working out from the recompute queue which hours of which stations are out of date."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from hazecast.times import HOUR, LATEST, Period, hour_start
from hazecast_store.db.engine import Connection
from hazecast_store.tables.placements import Placement, placements_of
from hazecast_store.tables.recompute_queue import DirtyRange

# A transaction takes the ranges of live readings until they hold this many hours of nodes.
NODE_HOURS_PER_TRANSACTION = 3_000


def take_for_one_transaction(queued: Mapping[int, DirtyRange], zone: ZoneInfo) -> dict[int, DirtyRange]:
    """Choose the queued ranges that the next transaction works on. It always gets at least one.

    A backlog of live readings is cut into parts, so that no transaction holds the lock for long. A range
    that adds no hour to those chosen is taken as well, since it costs nothing.
    """
    taken = {}
    taken_node_hours: set[tuple[int, datetime]] = set()
    for key, dirty in queued.items():
        if dirty.is_of_live_readings:
            start = hour_start(dirty.first, zone)
            node_hours = {(node_key, start) for node_key in dirty.node_keys}
            is_full = len(taken_node_hours) >= NODE_HOURS_PER_TRANSACTION
            if is_full and not node_hours <= taken_node_hours:
                continue
            taken_node_hours |= node_hours
        taken[key] = dirty
    return taken


def stations_by_period(
    connection: Connection, ranges: Collection[DirtyRange], zone: ZoneInfo
) -> dict[Period, list[int]]:
    """Turn dirty ranges into periods of whole hours, each with the keys of the stations to recompute."""
    nodes_by_period: dict[Period, set[int]] = defaultdict(set)
    periods_by_station: dict[int, set[Period]] = defaultdict(set)
    for dirty in ranges:
        period = Period(hour_start(dirty.first, zone), hour_start(dirty.last, zone) + HOUR)
        nodes_by_period[period].update(dirty.node_keys)
        if dirty.station_key is not None:
            periods_by_station[dirty.station_key].add(period)

    placements_by_node = defaultdict(list)
    for placement in placements_of(connection, set().union(*nodes_by_period.values())):
        placements_by_node[placement.node_key].append(placement)
    for period, node_keys in nodes_by_period.items():
        for node_key in node_keys:
            for placement in placements_by_node[node_key]:
                if is_placed_during(placement, period):
                    periods_by_station[placement.station_key].add(period)

    station_keys_by_period = defaultdict(list)
    for station_key, periods in periods_by_station.items():
        for period in merge_periods(periods):
            station_keys_by_period[period].append(station_key)
    return station_keys_by_period


def is_placed_during(placement: Placement, period: Period) -> bool:
    """Tell whether a placement holds during any part of a period."""
    return placement.since < period.end and period.start < (placement.until or LATEST)


def merge_periods(periods: Iterable[Period], max_gap: timedelta = timedelta(0)) -> list[Period]:
    """Join the periods that overlap or lie at most `max_gap` apart. The result is sorted."""
    merged: list[Period] = []
    for period in sorted(periods):
        if merged and period.start <= merged[-1].end + max_gap:
            merged[-1] = Period(merged[-1].start, max(merged[-1].end, period.end))
        else:
            merged.append(period)
    return merged
