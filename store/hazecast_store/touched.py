"""Notes of which hourly values are out of date, written in the transaction that makes them so."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from hazecast_store.schema import touched


class Span(NamedTuple):
    """For one station, or for the stations of one node. Both ends are included."""

    node_key: int | None
    station_key: int | None
    first: datetime
    last: datetime


def mark(connection: Connection, spans: Sequence[Span]) -> None:
    if spans:
        connection.execute(insert(touched), [span._asdict() for span in spans])


def pending(connection: Connection, limit: int) -> dict[int, Span]:
    rows = connection.execute(select(touched).order_by(touched.c.key).limit(limit))
    return {key: Span(*span) for key, *span in rows}


def clear(connection: Connection, keys: Collection[int]) -> None:
    """By key, so that a span which another writer commits meanwhile stays."""
    connection.execute(delete(touched).where(touched.c.key.in_(keys)))
