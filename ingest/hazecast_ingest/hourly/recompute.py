"""Keeping hourly values in step with readings, placements, calibrations and marks."""

import threading
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import groupby
from operator import attrgetter
from zoneinfo import ZoneInfo

from hazecast.measurements.hourly_mean import Hour, Reading, average_hour
from hazecast.settings.model import Settings
from hazecast.times import DAY, HOUR, LATEST, Period, hour_start, local_text
from hazecast_ingest.hourly.node_readings import INFER_FROM, Instrument
from hazecast_ingest.quality.apply_flags import REACH, review
from hazecast_store.db.engine import Connection, Database
from hazecast_store.services import retention, stations
from hazecast_store.tables import calibrations, hourly_values, manual_flags, nodes, readings, recompute_queue
from hazecast_store.tables.placements import Placement, placements_at, placements_of
from hazecast_store.tables.readings import UNKNOWN_INTERVAL, StoredReading

SPANS_PER_TRANSACTION = 20_000
# A transaction takes spans until they hold this many hours of nodes. It always takes one.
NODE_HOURS_PER_TRANSACTION = 3_000
# How much of one node's readings is in memory at a time, if they are imported and if they are live.
IMPORT_WINDOW, LIVE_WINDOW = 30 * DAY, 2 * DAY
# The same for many stations together.
STATION_HOURS = 250
# How much the database copies in one statement, where there is nothing to average.
COPY_WINDOW = 180 * DAY


def refresh_hours(
    database: Database, settings: Settings, now: datetime, stop: threading.Event | None = None
) -> None:
    """Recomputes, whole, every hour that is marked as touched. The running hour waits until it is over."""
    zone, before = settings.timezone, hour_start(now, settings.timezone)
    while not (stop and stop.is_set()):
        with database.read() as connection:
            if not recompute_queue.pending(connection, before, limit=1):
                return
        with database.write(lock="hourly") as connection:
            spans = _a_share(recompute_queue.pending(connection, before, SPANS_PER_TRANSACTION), zone)
            by_range = _stations_by_range(connection, list(spans.values()), zone)
            for span, keys in by_range.items():
                _recompute(connection, keys, span, zone)
            near = stations.neighbours(connection) if by_range else {}
            for start, end in _merged(by_range, 2 * REACH):
                changed = {
                    key for span, keys in by_range.items() if start <= span.start < end for key in keys
                }
                review(connection, changed, start, end, near, automatic=settings.quality_checks)
            recompute_queue.clear(connection, spans.keys())


def frozen_notice(connection: Connection, zone: ZoneInfo) -> str | None:
    """For whoever has made a change in this transaction, if some of its hours cannot follow it."""
    if not (frozen := retention.frozen_periods(connection)):
        return None
    before = max(period.end for periods in frozen.values() for period in periods)
    spans = list(recompute_queue.pending(connection, before, SPANS_PER_TRANSACTION).values())
    kept = {
        key
        for span, keys in _stations_by_range(connection, spans, zone).items()
        for key in keys
        if any(period.start < span.end and span.start < period.end for period in frozen.get(key, ()))
    }
    if not (ids := [station.id for station in stations.list_all(connection) if station.key in kept]):
        return None
    more = f" and {len(ids) - 5} more" if len(ids) > 5 else ""
    return (
        f"Raw radio readings before {local_text(before, zone)} are deleted (keep_raw_days), so the hours of "
        f"{', '.join(ids[:5])}{more} in which a radio node stood there until then are not averaged again. "
        "`hazecast flag set` and `flag clear` still apply to them."
    )


def instruments(connection: Connection, node_keys: Collection[int]) -> dict[int, Instrument]:
    given = defaultdict(list)
    fitted = defaultdict(list)
    for mark in manual_flags.in_force(connection, node_keys=node_keys):
        given[mark.node_key].append(mark)
    for calibration in calibrations.of_nodes(connection, node_keys):
        if not calibration.revoked_at:
            fitted[calibration.node_key].append(calibration)
    return {
        key: Instrument(node, given[key], fitted[key])
        for key, node in nodes.by_keys(connection, node_keys).items()
    }


def node_hours(
    connection: Connection, known: dict[int, Instrument], span: Period, zone: ZoneInfo
) -> Iterator[tuple[int, datetime, list[Reading]]]:
    """Each node's readings in each hour of the span."""
    for key, group in groupby(readings.between(connection, known.keys(), *span), attrgetter("node_key")):
        rows: list[StoredReading] = list(group)
        first = 0
        if any(row.interval_s == UNKNOWN_INTERVAL for row in rows):
            before = list(readings.between(connection, [key], span.start - INFER_FROM, span.start))
            rows, first = before + rows, len(before)
        times = [row.observed_at for row in rows]
        while first < len(rows):
            start = hour_start(times[first], zone)
            last = bisect_left(times, start + HOUR, first)
            earlier = rows[bisect_left(times, start - INFER_FROM, 0, first) : first]
            yield key, start, known[key].readings(rows[first:last], earlier)
            first = last


def _a_share(
    pending: dict[int, recompute_queue.DirtyRange], zone: ZoneInfo
) -> dict[int, recompute_queue.DirtyRange]:
    share = {}
    node_hours_seen: set[tuple[int, datetime]] = set()
    for key, span in pending.items():
        if span.first == span.last:  # live readings, in one hour
            hour = hour_start(span.first, zone)
            new = {(node, hour) for node in span.node_keys}
            if len(node_hours_seen) >= NODE_HOURS_PER_TRANSACTION and not new <= node_hours_seen:
                continue
            node_hours_seen |= new
        share[key] = span
    return share


def _stations_by_range(
    connection: Connection, spans: list[recompute_queue.DirtyRange], zone: ZoneInfo
) -> dict[Period, list[int]]:
    nodes_in: dict[Period, set[int]] = defaultdict(set)
    ranges: dict[int, set[Period]] = defaultdict(set)
    for span in spans:
        hours = Period(hour_start(span.first, zone), hour_start(span.last, zone) + HOUR)
        nodes_in[hours].update(span.node_keys)
        if span.station_key is not None:
            ranges[span.station_key].add(hours)
    placed = defaultdict(list)
    for placement in placements_of(connection, set().union(*nodes_in.values())):
        placed[placement.node_key].append(placement)
    for hours, node_keys in nodes_in.items():
        for placement in (each for key in node_keys for each in placed[key]):
            if placement.since < hours.end and hours.start < (placement.until or LATEST):
                ranges[placement.station_key].add(hours)
    by_range = defaultdict(list)
    for station_key, own in ranges.items():
        for span_of_hours in _merged(own, timedelta(0)):
            by_range[span_of_hours].append(station_key)
    return by_range


def _merged(ranges: Iterable[Period], gap: timedelta) -> Iterator[Period]:
    current = None
    for span in sorted(ranges):
        if current and span.start > current.end + gap:
            yield current
            current = None
        current = Period(current.start, max(current.end, span.end)) if current else span
    if current:
        yield current


def _recompute(connection: Connection, station_keys: list[int], span: Period, zone: ZoneInfo) -> None:
    placements = placements_at(connection, station_keys)
    known = instruments(connection, {each.node_key for each in placements})
    _clear(connection, station_keys, span)
    at_station = defaultdict(list)
    for placement in placements:
        at_station[placement.station_key].append(placement)
    if span.end - span.start > LIVE_WINDOW:
        for key in station_keys:
            _recompute_history(connection, at_station[key], known, span, zone)
        return
    size = max(STATION_HOURS // ((span.end - span.start) // HOUR), 1)
    for first in range(0, len(station_keys), size):
        own = [each for key in station_keys[first : first + size] for each in at_station[key]]
        hourly_values.add_hours(connection, _averaged(connection, own, known, span, zone))


def _clear(connection: Connection, station_keys: list[int], span: Period) -> None:
    """All but the hours that cannot be derived again."""
    frozen = {
        key: within
        for key, periods in retention.frozen_periods(connection, station_keys).items()
        if (within := [each for each in periods if each.start < span.end and span.start < each.end])
    }
    hourly_values.clear(connection, set(station_keys) - frozen.keys(), *span)
    for key, periods in frozen.items():
        start = span.start
        for period in periods:
            hourly_values.clear(connection, [key], start, period.start)
            start = max(start, period.end)
        hourly_values.clear(connection, [key], start, span.end)


def _recompute_history(
    connection: Connection,
    placements: list[Placement],
    known: dict[int, Instrument],
    span: Period,
    zone: ZoneInfo,
) -> None:
    """Of one station."""
    start, end = span
    while True:
        firsts = {
            each: readings.first_time(
                connection, each.node_key, max(start, each.since), min(end, each.until or end)
            )
            for each in placements
        }
        if not any(firsts.values()):
            return
        start = hour_start(min(filter(None, firsts.values())), zone)  # skips years without readings
        active = [each for each, first in firsts.items() if first and first < start + COPY_WINDOW]
        only = known[active[0].node_key]
        if (
            len(active) == 1
            and only.node.is_import
            and only.node.grade == "reference"
            and not (only.maintenance or only.calibrations)
        ):
            stop = min(end, start + COPY_WINDOW)
            if hourly_values.copy_whole_hours(connection, active[0].station_key, only.node.key, start, stop):
                start = stop
                continue
        live = [first for each, first in firsts.items() if first and not known[each.node_key].node.is_import]
        stop = min(end, start + IMPORT_WINDOW, *(hour_start(first, zone) + LIVE_WINDOW for first in live))
        hourly_values.add_hours(connection, _averaged(connection, active, known, Period(start, stop), zone))
        start = stop


def _averaged(
    connection: Connection,
    placements: Sequence[Placement],
    known: dict[int, Instrument],
    span: Period,
    zone: ZoneInfo,
) -> dict[tuple[int, datetime], Hour]:
    of_node = defaultdict(list)
    for placement in placements:
        if placement.since < span.end and span.start < (placement.until or LATEST):
            of_node[placement.node_key].append(placement)
    by_hour: dict[tuple[int, datetime], list[Reading]] = defaultdict(list)
    for key, start, own in node_hours(connection, {key: known[key] for key in of_node}, span, zone):
        for placement in of_node[key]:
            whole = placement.since <= start and start + HOUR <= (placement.until or LATEST)
            by_hour[placement.station_key, start] += (
                own if whole else [r for r in own if placement.covers(r.observed_at)]
            )
    return {place: average_hour(own) for place, own in by_hour.items()}
