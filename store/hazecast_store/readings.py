"""Raw readings. They are only ever added."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import repeat
from typing import NamedTuple

from sqlalchemy import Connection, func, insert, select

from hazecast.blocks import Block
from hazecast.quantities import QUANTITIES, Values
from hazecast.times import HOUR
from hazecast_store import touched
from hazecast_store.columns import from_cells, to_cells
from hazecast_store.schema import imports, readings
from hazecast_store.statements import insert_columns, insert_rows


class StoredReading(NamedTuple):
    node_key: int
    observed_at: datetime
    entry: int
    interval_s: int
    sequence: int | None
    gateway_id: str | None
    values: Values


def add(connection: Connection, rows: Sequence[StoredReading]) -> int:
    """Stores the rows that are new and marks their hours. Returns how many were new."""
    rows = sorted(rows, key=lambda row: row[:3])
    new = insert_rows(connection, readings, [[*row[:-1], *to_cells(row.values, QUANTITIES)] for row in rows])
    if new:
        touched.mark(connection, _spans(rows))
    return new


def add_block(connection: Connection, node_key: int, entry: int, block: Block) -> None:
    """Like `add`, several times faster."""
    constants = {"node_key": repeat(node_key), "entry": repeat(entry), "interval_s": repeat(block.interval_s)}
    measured = {str(quantity): cells for quantity, cells in block.columns.items()}
    insert_columns(connection, readings, {**constants, "observed_at": block.starts, **measured})
    touched.mark(connection, [touched.Span(node_key, None, min(block.starts), max(block.starts))])


def holds_exactly(connection: Connection, node_key: int, block: Block) -> bool:
    """Whether the node's readings from the block's first time to its last are these rows, in this order."""
    time = readings.c.observed_at
    query = select(time, readings.c.interval_s, *(readings.c[quantity] for quantity in block.columns)).where(
        readings.c.node_key == node_key, time.between(min(block.starts), max(block.starts))
    )
    stored = connection.execute(query.order_by(time).limit(len(block.starts) + 1)).all()
    return list(map(tuple, stored)) == list(
        zip(block.starts, [block.interval_s] * len(block.starts), *block.columns.values(), strict=True)
    )


def _spans(ordered: Sequence[StoredReading]) -> list[touched.Span]:
    """One span for each run of a node's readings, so that one late reading does not mark a month."""
    runs: list[list[StoredReading]] = []
    for row in ordered:
        if (
            runs
            and (last := runs[-1][1]).node_key == row.node_key
            and row.observed_at - last.observed_at <= HOUR
        ):
            runs[-1][1] = row
        else:
            runs.append([row, row])
    return [touched.Span(first.node_key, None, first.observed_at, last.observed_at) for first, last in runs]


def between(connection: Connection, node_key: int, start: datetime, end: datetime) -> Iterator[StoredReading]:
    """In order of time, then entry."""
    query = (
        select(readings)
        .where(readings.c.node_key == node_key, readings.c.observed_at >= start, readings.c.observed_at < end)
        .order_by(readings.c.observed_at, readings.c.entry)
    )
    for node, at, entry, interval_s, sequence, gateway_id, *cells in connection.execute(query).all():
        yield StoredReading(node, at, entry, interval_s, sequence, gateway_id, from_cells(cells, QUANTITIES))


def first_time(connection: Connection, node_key: int, start: datetime, end: datetime) -> datetime | None:
    time = readings.c.observed_at
    query = select(time).where(readings.c.node_key == node_key, time >= start, time < end)
    first: datetime | None = connection.scalar(query.order_by(time).limit(1))
    return first


def count_live(connection: Connection) -> int:
    """The readings that came through a gateway."""
    return connection.execute(select(func.count(readings.c.gateway_id))).scalar_one()


def record_import(connection: Connection, source: str, now: datetime) -> int:
    """A key above that of every earlier import, for the `entry` of its readings."""
    statement = insert(imports).values(source=source, imported_at=now).returning(imports.c.key)
    return int(connection.execute(statement).scalar_one())
