"""Raw readings. They never change."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain, islice, repeat
from operator import itemgetter
from types import MappingProxyType
from typing import Any, NamedTuple

from sqlalchemy import Connection, exists, false, func, select

from hazecast.measurements.flags import Flags
from hazecast.measurements.quantities import QUANTITIES, Values
from hazecast.measurements.reading_batch import ReadingBatch
from hazecast_store.db.bulk_insert import insert_columns, insert_counting
from hazecast_store.db.column_types import from_cells, from_pairs, to_pairs
from hazecast_store.db.schema import nodes, readings
from hazecast_store.tables import recompute_queue

# In place of the interval of a payload that does not carry one.
UNKNOWN_INTERVAL = 0
# Every zone's hours begin on a quarter of an hour, so a span within one lies within one hour.
_QUARTER_S = 900
_TIMES_PER_QUERY = 500


class StoredReading(NamedTuple):
    node_key: int
    observed_at: datetime
    entry: int
    interval_s: int
    sequence: int | None
    gateway_id: str | None
    values: Values
    # What its source said of it. Flags of our own are derived.
    flags: Flags = MappingProxyType({})


_KEYS = StoredReading._fields[:6]
_SELECT = select(*(readings.c[name] for name in (*_KEYS, "flags", *QUANTITIES)))


def add(connection: Connection, rows: Sequence[StoredReading]) -> Counter[int]:
    """Stores the live readings that are new, and marks their hours. Returns how many were new, by node."""
    if not rows:
        return Counter()
    rows = sorted(rows, key=itemgetter(0, 1, 2))
    columns: dict[str, Sequence[Any]] = dict(zip(_KEYS, zip(*rows, strict=True), strict=False))
    values = [row.values for row in rows]
    # SQLite would store NaN as NULL and PostgreSQL as NaN, so neither gets one.
    if not math.isfinite(sum(sum(each.values()) for each in values)):
        raise ValueError("a value is not finite")
    present = set().union(*values)
    columns |= {name: [each.get(name) for each in values] for name in QUANTITIES if name in present}
    new = insert_counting(connection, readings, columns, "node_key")
    quarters: dict[float, list[StoredReading]] = defaultdict(list)
    for row in rows:
        if row.node_key in new:
            quarters[row.observed_at.timestamp() // _QUARTER_S].append(row)
    spans = [
        recompute_queue.DirtyRange(
            {row.node_key for row in own}, None, own[0].observed_at, own[0].observed_at
        )
        for own in quarters.values()
    ]
    recompute_queue.mark(connection, spans)
    return new


def add_blocks(connection: Connection, blocks: Sequence[tuple[int, Sequence[int], ReadingBatch]]) -> None:
    """For imports: each with its node and the entry of each row. The caller marks the hours."""
    blocks = [each for each in blocks if each[2].starts]

    def joined(cells: Callable[[int, Sequence[int], ReadingBatch], Iterable[Any] | None]) -> Iterable[Any]:
        parts = [islice(cells(*each) or repeat(None), len(each[1])) for each in blocks]
        return chain.from_iterable(parts)

    columns = {
        "node_key": joined(lambda key, _, __: repeat(key)),
        "entry": joined(lambda _, entries, __: entries),
        "interval_s": joined(lambda _, __, block: repeat(block.interval_s)),
        "observed_at": joined(lambda _, __, block: block.starts),
    }
    if any(block.flags for _, _, block in blocks):
        columns["flags"] = joined(lambda _, __, block: list(map(to_pairs, block.flags)))
    for name in {name for _, _, block in blocks for name in block.columns}:
        columns[name] = joined(lambda _, __, block: block.columns.get(name))  # noqa: B023 (called at once)
    if blocks:
        insert_columns(connection, readings, columns)


def nodes_with_any(
    connection: Connection, node_keys: Collection[int], start: datetime, end: datetime
) -> set[int]:
    time = readings.c.observed_at
    has_any = exists().where(readings.c.node_key == nodes.c.key, time >= start, time < end)
    return set(connection.scalars(select(nodes.c.key).where(nodes.c.key.in_(node_keys), has_any)))


def between(
    connection: Connection, node_keys: Collection[int], start: datetime, end: datetime
) -> Iterator[StoredReading]:
    """In order of node, time and entry."""
    return _rows(connection, _SELECT.where(*_within(node_keys, start, end)).order_by(*readings.primary_key))


def at_times(connection: Connection, node_key: int, times: Collection[datetime]) -> Iterator[StoredReading]:
    """In order of time and entry. For times so scattered that their span holds many more."""
    ordered = sorted(times)
    for first in range(0, len(ordered), _TIMES_PER_QUERY):
        part = ordered[first : first + _TIMES_PER_QUERY]
        query = _SELECT.where(readings.c.node_key == node_key, readings.c.observed_at.in_(part))
        yield from _rows(connection, query.order_by(*readings.primary_key))


def newest(
    connection: Connection, node_key: int, start: datetime, end: datetime, limit: int
) -> Iterator[StoredReading]:
    query = _SELECT.where(*_within([node_key], start, end))
    return _rows(connection, query.order_by(readings.c.observed_at.desc()).limit(limit))


def oldest(
    connection: Connection,
    node_key: int,
    start: datetime,
    end: datetime,
    after: tuple[datetime, int, int] | None,
    limit: int,
) -> Iterator[StoredReading]:
    """`after` is a time, a node and an entry, in whose order the rows come."""
    query, time = _SELECT.where(*_within([node_key], start, end)), readings.c.observed_at
    if after and node_key <= after[1]:
        same_time = readings.c.entry > after[2] if node_key == after[1] and abs(after[2]) < 2**63 else false()
        query = query.where((time > after[0]) | same_time)
    return _rows(connection, query.order_by(time, readings.c.entry).limit(limit))


def _rows(connection: Connection, query: Any) -> Iterator[StoredReading]:
    for node, at, entry, interval_s, sequence, gateway_id, flags, *cells in connection.execute(query).all():
        values = from_cells(cells, QUANTITIES)
        yield StoredReading(node, at, entry, interval_s, sequence, gateway_id, values, from_pairs(flags))


def first_time(connection: Connection, node_key: int, start: datetime, end: datetime) -> datetime | None:
    time = readings.c.observed_at
    first: datetime | None = connection.scalar(
        select(time).where(*_within([node_key], start, end)).order_by(time).limit(1)
    )
    return first


def count_live(connection: Connection) -> int:
    """The readings that came through a gateway."""
    return connection.execute(select(func.count(readings.c.gateway_id))).scalar_one()


def _within(node_keys: Collection[int], start: datetime, end: datetime) -> tuple[Any, ...]:
    return readings.c.node_key.in_(node_keys), readings.c.observed_at >= start, readings.c.observed_at < end
