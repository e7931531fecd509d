"""Counting each sample once, although several gateways may have brought it.

What a gateway brought is stored with that gateway's time, and never changes. The copies are left out when
readings are read, so the result is the same in whatever order they came.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import timedelta
from itertools import compress, groupby
from operator import attrgetter

from sqlalchemy import Connection

from hazecast.measurements.copies import LOOK_BACK, NEARBY, SAME_BOOT_WITHIN, Delivery, are_copies
from hazecast.times import Period, merge_periods
from hazecast_store.services.instruments import Instrument
from hazecast_store.tables import readings, sequence_blocks
from hazecast_store.tables.readings import StoredReading


def without_copies(
    connection: Connection, instruments: Mapping[int, Instrument], rows: Iterable[StoredReading]
) -> dict[int, list[StoredReading]]:
    """Group rows by node key, and leave out each copy of an earlier reading, among them or not.

    The rows are all that their nodes have in some period, in the order of node and time.
    """
    by_node = {node_key: list(of_node) for node_key, of_node in groupby(rows, attrgetter("node_key"))}
    of_radios = {key: of_node for key, of_node in by_node.items() if not instruments[key].node.is_import}
    if not of_radios:
        return by_node
    earlier_by_node = _possible_originals(connection, of_radios)
    for node_key, of_node in of_radios.items():
        interval_s = instruments[node_key].node.interval_s
        if copies := _find_copies(earlier_by_node[node_key] + of_node, interval_s):
            by_node[node_key] = [row for row in of_node if row.position not in copies]
    return by_node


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
    connection: Connection, rows_by_node: Mapping[int, Sequence[StoredReading]]
) -> dict[int, list[StoredReading]]:
    """Load the earlier readings of which some of these rows may be copies. For most nodes there are none."""
    start = min(rows[0].observed_at for rows in rows_by_node.values())
    last = max(rows[-1].observed_at for rows in rows_by_node.values())
    periods_by_node: dict[int, list[Period]] = defaultdict(list)
    if with_boot := [key for key, rows in rows_by_node.items() if any(row.boot is not None for row in rows)]:
        period = Period(start, last + timedelta.resolution)
        periods_by_node |= sequence_blocks.dated_by_other_gateways(connection, with_boot, period)
    for node_key in readings.nodes_with_equal_around(connection, rows_by_node.keys(), start):
        periods_by_node[node_key].append(Period(start - LOOK_BACK, start))

    earlier_by_node: dict[int, list[StoredReading]] = defaultdict(list)
    for node_key, periods in periods_by_node.items():
        for part in _parts_within(periods, Period(start - SAME_BOOT_WITHIN, start)):
            earlier_by_node[node_key] += readings.between(connection, [node_key], part.start, part.end)
    return earlier_by_node


def _parts_within(periods: Iterable[Period], bounds: Period) -> list[Period]:
    """Cut periods to some bounds. The result is sorted, and its periods do not overlap."""
    parts = [Period(max(period.start, bounds.start), min(period.end, bounds.end)) for period in periods]
    return merge_periods(part for part in parts if part.start < part.end)


def _find_copies(rows: Sequence[StoredReading], interval_s: int | None) -> set[readings.ReadingPosition]:
    """Find the copies among one node's rows, oldest first. `interval_s` is the one that was set, if any."""
    # An entry is a digest of a report's sequence number and values, so copies have the same one.
    if len({row.entry for row in rows}) == len(rows):
        return set()
    if len({row.gateway_id for row in rows}) == 1 and all(row.sequence is None for row in rows):
        return set()
    by_entry = defaultdict(list)
    for row in rows:
        by_entry[row.entry].append(row)
    copies: set[readings.ReadingPosition] = set()
    for equal_rows in by_entry.values():
        deliveries = [_delivery(row, interval_s) for row in equal_rows]
        copies.update(row.position for row in compress(equal_rows, are_copies(deliveries)))
    return copies


def _delivery(row: StoredReading, interval_s: int | None) -> Delivery:
    return Delivery(
        time_s=row.observed_at.timestamp(),
        gateway_id=row.gateway_id or "",
        boot=row.boot,
        has_sequence=row.sequence is not None,
        interval_s=interval_s or row.interval_s,
    )
