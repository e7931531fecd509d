"""Messages and reports that could not be stored as readings, kept with the reason."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from operator import itemgetter
from typing import NamedTuple

from sqlalchemy import Connection, select

from hazecast_store.schema import rejected
from hazecast_store.statements import insert_rows


class Rejection(NamedTuple):
    received_at: datetime
    topic: str
    node_address: str | None
    reason: str
    content: bytes


def add(connection: Connection, rejections: Sequence[Rejection]) -> int:
    """Keeps the same content from the same topic once. Returns how many were new."""
    rows = [[hashlib.sha256(each.topic.encode() + each.content).hexdigest(), *each] for each in rejections]
    return insert_rows(connection, rejected, sorted(rows, key=itemgetter(0)))


def newest(connection: Connection, limit: int) -> list[Rejection]:
    query = select(rejected).order_by(rejected.c.received_at.desc()).limit(limit)
    return [Rejection(*row) for _, *row in connection.execute(query)]
