"""Counting each sample once, although several gateways may have brought it.

What a gateway brought is stored with that gateway's time, and never changes. The copies are left out when
readings are read, so the result is the same in whatever order they came.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import timedelta
from itertools import compress, groupby
from operator import attrgetter

from sqlalchemy import Connection

from hazecast.measurements.duplicate_samples import (
    LOOK_BACK,
    NEARBY,
    SAME_BOOT_WITHIN,
    SampleArrival,
    are_copies,
)
from hazecast.times import Period, merge_periods
from hazecast_store.services.instruments import Instrument
from hazecast_store.tables import readings, sequence_blocks
from hazecast_store.tables.readings import UNKNOWN_INTERVAL, ReadingPosition, StoredReading


def between(
    connection: Connection, instruments: Mapping[int, Instrument], period: Period
) -> Iterator[tuple[int, list[StoredReading]]]:
    """Yield the key of each node that has readings in a period, and those that count, oldest first."""
    radio_keys = [key for key, instrument in instruments.items() if not instrument.node.is_import]
    earlier_by_node = _possible_originals(connection, radio_keys, period) if radio_keys else {}
    all_rows = readings.between(connection, instruments.keys(), period.start, period.end)
    for node_key, rows_of_node in groupby(all_rows, attrgetter("node_key")):
        node = instruments[node_key].node
        rows = list(rows_of_node)
        if not node.is_import:
            rows = _drop_copies(rows, earlier_by_node.get(node_key, []), node.interval_s)
        yield node_key, rows


def without_copies(
    connection: Connection, instrument: Instrument, rows: list[StoredReading]
) -> list[StoredReading]:
    """Leave out the copies from some consecutive readings of one node, which come oldest first."""
    node = instrument.node
    if node.is_import or not rows:
        return rows
    period = Period(rows[0].observed_at, rows[-1].observed_at + timedelta.resolution)
    earlier = _possible_originals(connection, [node.key], period).get(node.key, [])
    return _drop_copies(rows, earlier, node.interval_s)


def note_new_readings(
    connection: Connection, node_keys: Collection[int], period: Period
) -> list[tuple[int, Period]]:
    """Take note of some nodes' new readings in a period.

    Return the later periods, each with a node's key, whose readings may have become copies of them.
    """
    sequence_blocks.record(connection, node_keys, period)
    following = Period(period.end, period.end + NEARBY)
    later = [(key, following) for key in readings.nodes_with_equal_around(connection, node_keys, period.end)]
    in_reach = Period(period.end, period.end + SAME_BOOT_WITHIN)
    for node_key, dated in sequence_blocks.dated_by_other_gateways(connection, node_keys, period).items():
        later += [(node_key, part) for part in _parts_within(dated, in_reach)]
    return later


def _possible_originals(
    connection: Connection, node_keys: Collection[int], period: Period
) -> dict[int, list[StoredReading]]:
    """Load the earlier readings of which those in a period may be copies. For most nodes there are none."""
    start = period.start
    periods_by_node = sequence_blocks.dated_by_other_gateways(connection, node_keys, period)
    for node_key in readings.nodes_with_equal_around(connection, node_keys, start):
        periods_by_node.setdefault(node_key, []).append(Period(start - LOOK_BACK, start))

    earlier_by_node: dict[int, list[StoredReading]] = defaultdict(list)
    for node_key, periods in periods_by_node.items():
        for part in _parts_within(periods, Period(start - SAME_BOOT_WITHIN, start)):
            earlier_by_node[node_key] += readings.between(connection, [node_key], part.start, part.end)
    return earlier_by_node


def _parts_within(periods: Iterable[Period], bounds: Period) -> list[Period]:
    """Cut periods to some bounds. The result is sorted, and its periods do not overlap."""
    parts = [Period(max(period.start, bounds.start), min(period.end, bounds.end)) for period in periods]
    return merge_periods(part for part in parts if part.start < part.end)


def _drop_copies(
    rows: list[StoredReading], earlier_rows: list[StoredReading], configured_interval_s: int | None
) -> list[StoredReading]:
    """Return those of one node's rows that are no copies of each other, or of its earlier rows."""
    all_rows = earlier_rows + rows
    # An entry is a digest of a report's sequence number and values, so copies have the same one.
    if len({row.entry for row in all_rows}) == len(all_rows):
        return rows
    if len({row.gateway_id for row in all_rows}) == 1 and all(row.sequence is None for row in all_rows):
        return rows
    by_entry = defaultdict(list)
    for row in all_rows:
        by_entry[row.entry].append(row)
    copies: set[ReadingPosition] = set()
    for equal_rows in by_entry.values():
        arrivals = [_arrival(row, configured_interval_s) for row in equal_rows]
        copies.update(row.position for row in compress(equal_rows, are_copies(arrivals)))
    return [row for row in rows if row.position not in copies]


def _arrival(row: StoredReading, configured_interval_s: int | None) -> SampleArrival:
    return SampleArrival(
        time_s=row.observed_at.timestamp(),
        gateway_id=row.gateway_id or "",
        boot=row.boot,
        has_sequence=row.sequence is not None,
        interval_s=row.interval_s or configured_interval_s or UNKNOWN_INTERVAL,
    )
