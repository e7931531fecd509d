"""Notes of which hourly values are out of date, written in the transaction that makes them so."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from hazecast_store.db.schema import touched


class DirtyRange(NamedTuple):
    """For one station, or for the stations of some nodes. Both ends are included."""

    node_keys: Collection[int]
    station_key: int | None
    first: datetime
    last: datetime


def mark(connection: Connection, spans: Sequence[DirtyRange]) -> None:
    if spans:
        rows = [span._asdict() | {"node_keys": " ".join(map(str, span.node_keys))} for span in spans]
        connection.execute(insert(touched), rows)


def pending(connection: Connection, before: datetime, limit: int) -> dict[int, DirtyRange]:
    """Those that begin before a time. Newest first, so that the current hour never waits for a backlog."""
    query = select(touched).where(touched.c.first < before).order_by(touched.c.first.desc()).limit(limit)
    return {
        key: DirtyRange([int(node) for node in (nodes or "").split()], *rest)
        for key, nodes, *rest in connection.execute(query)
    }


def clear(connection: Connection, keys: Collection[int]) -> None:
    """By key, so that a span which another writer commits meanwhile stays."""
    connection.execute(delete(touched).where(touched.c.key.in_(keys)))
