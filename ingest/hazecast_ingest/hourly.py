"""Keeping hourly values in step with readings and placements."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby
from zoneinfo import ZoneInfo

from hazecast.averaging import Hour, Reading, average_hour
from hazecast.times import DAY, HOUR, LATEST, hour_start
from hazecast_store import hourly, nodes, readings, touched
from hazecast_store.database import Connection, Database
from hazecast_store.readings import StoredReading

SPANS_PER_TRANSACTION = 2_000
# How much of one station's readings is in memory at a time.
WINDOW = 60 * DAY


def refresh_hours(database: Database, zone: ZoneInfo) -> None:
    """Recomputes, whole, every hour that is marked as touched."""
    with database.read() as connection:
        more = bool(touched.pending(connection, limit=1))
    while more:
        with database.write(lock="hourly") as connection:
            spans = touched.pending(connection, SPANS_PER_TRANSACTION)
            for station_key, ranges in _ranges_by_station(connection, list(spans.values()), zone).items():
                for start, end in _merged(ranges):
                    _recompute(connection, station_key, start, end, zone)
            touched.clear(connection, spans.keys())
        more = len(spans) == SPANS_PER_TRANSACTION


def corrected(rows: Iterable[StoredReading]) -> dict[tuple[datetime, int], StoredReading]:
    """By start and interval, for an import node: a later import's values replace an earlier one's."""
    latest: dict[tuple[datetime, int], StoredReading] = {}
    for row in rows:
        earlier = latest.get(period := (row.observed_at, row.interval_s))
        latest[period] = row._replace(values=earlier.values | row.values) if earlier else row
    return latest


def _ranges_by_station(
    connection: Connection, spans: list[touched.Span], zone: ZoneInfo
) -> dict[int, list[tuple[datetime, datetime]]]:
    placed: dict[int | None, list[nodes.Placement]] = defaultdict(list)
    for placement in nodes.placements_of(connection, {span.node_key for span in spans if span.node_key}):
        placed[placement.node_key].append(placement)
    ranges = defaultdict(list)
    for span in spans:
        station_keys = {
            placement.station_key
            for placement in placed[span.node_key]
            if placement.since <= span.last and span.first < (placement.until or LATEST)
        }
        for station_key in station_keys if span.station_key is None else [span.station_key]:
            ranges[station_key].append((hour_start(span.first, zone), hour_start(span.last, zone) + HOUR))
    return ranges


def _merged(ranges: list[tuple[datetime, datetime]]) -> Iterator[tuple[datetime, datetime]]:
    """Recomputing a few untouched hours between two ranges costs less than separate queries."""
    (start, end), *others = sorted(ranges)
    for next_start, next_end in others:
        if next_start > end + 3 * HOUR:
            yield start, end
            start = next_start
        end = max(end, next_end)
    yield start, end


def _recompute(
    connection: Connection, station_key: int, start: datetime, end: datetime, zone: ZoneInfo
) -> None:
    hourly.clear(connection, station_key, start, end)
    placements = nodes.placements_at(connection, station_key)
    while start < end:
        firsts = {
            each: readings.first_time(connection, each.node_key, *_during(each, start, end))
            for each in placements
        }
        start = hour_start(
            min(filter(None, firsts.values()), default=end), zone
        )  # skips years without readings
        stop = min(end, start + WINDOW)
        active = [placement for placement, first in firsts.items() if first and first < stop]
        only_imports = len(active) == 1 and active[0].is_import
        if not (
            only_imports and hourly.copy_whole_hours(connection, station_key, active[0].node_key, start, stop)
        ):
            hourly.add_hours(connection, station_key, _averaged(connection, active, start, stop, zone))
        start = stop


def _averaged(
    connection: Connection, placements: list[nodes.Placement], start: datetime, end: datetime, zone: ZoneInfo
) -> dict[datetime, Hour]:
    by_hour: dict[datetime, list[Reading]] = defaultdict(list)
    for placement in placements:
        rows = readings.between(connection, placement.node_key, *_during(placement, start, end))
        for hour, group in groupby(rows, key=lambda row: hour_start(row.observed_at, zone)):
            own = list(group)
            current = _newest_imported(own) if placement.is_import else own
            by_hour[hour] += (
                Reading(row.node_key, row.observed_at, row.interval_s, row.values) for row in current
            )
    return {hour: average_hour(each) for hour, each in by_hour.items()}


def _newest_imported(rows: list[StoredReading]) -> Iterator[StoredReading]:
    """Of one hour. Where files differ in resolution, each quantity keeps that of its last import."""
    interval_s = {
        name: row.interval_s for row in sorted(rows, key=lambda row: row.entry) for name in row.values
    }
    for (_, seconds), row in corrected(rows).items():
        yield row._replace(
            values={name: value for name, value in row.values.items() if interval_s[name] == seconds}
        )


def _during(placement: nodes.Placement, start: datetime, end: datetime) -> tuple[datetime, datetime]:
    return max(start, placement.since), min(end, placement.until or end)
