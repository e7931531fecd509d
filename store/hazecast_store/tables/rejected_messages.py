"""Messages and reports that could not be stored as readings, kept with the reason."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, select, update

from hazecast_store.db.bulk_insert import insert_counting
from hazecast_store.db.schema import rejected


class Rejection(NamedTuple):
    received_at: datetime
    topic: str
    node_address: str | None
    reason: str
    content: bytes

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.topic.encode() + self.content).hexdigest()


_STILL_KEPT = select(*(rejected.c[name] for name in Rejection._fields)).where(rejected.c.decoded_at.is_(None))


def add(connection: Connection, rejections: Sequence[Rejection]) -> Counter[str | None]:
    """Keeps the same content from the same topic once. Returns how many were new, by node."""
    if not rejections:
        return Counter()
    rows = sorted(((each.digest, *each) for each in rejections), key=lambda row: (row[3] or "", row[0]))
    columns: dict[str, Any] = dict(zip(("digest", *Rejection._fields), zip(*rows, strict=True), strict=True))
    return insert_counting(connection, rejected, columns, "node_address")


def newest(connection: Connection, limit: int, node_address: str | None = None) -> list[Rejection]:
    query = (
        _STILL_KEPT if node_address is None else _STILL_KEPT.where(rejected.c.node_address == node_address)
    )
    return [
        Rejection(*row)
        for row in connection.execute(query.order_by(rejected.c.received_at.desc()).limit(limit))
    ]


def of_node(connection: Connection, address: str, after_digest: str, limit: int) -> list[Rejection]:
    query = _STILL_KEPT.where(rejected.c.node_address == address, rejected.c.digest > after_digest)
    return [Rejection(*row) for row in connection.execute(query.order_by(rejected.c.digest).limit(limit))]


def mark_decoded(connection: Connection, decoded: Sequence[Rejection], now: datetime) -> None:
    """The bytes stay."""
    theirs = rejected.c.digest.in_([each.digest for each in decoded])
    connection.execute(update(rejected).where(theirs).values(decoded_at=now))


def restate(connection: Connection, rejection: Rejection, reason: str) -> None:
    connection.execute(update(rejected).where(rejected.c.digest == rejection.digest).values(reason=reason))
