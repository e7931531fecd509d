"""Who changed what."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, insert, select

from hazecast.identifiers import printable
from hazecast_store.db.schema import audit

# How the entries begin that tell of a proposal which never became public.
DISMISSAL = "dismissed the proposal"


class Entry(NamedTuple):
    key: int
    at: datetime
    author: str
    action: str


def record(connection: Connection, author: str, action: str, now: datetime) -> None:
    """In the transaction of the change itself."""
    connection.execute(insert(audit).values(at=now, author=printable(author), action=printable(action, 1000)))


def newest(
    connection: Connection, limit: int, before_key: int | None = None, *, with_proposals: bool = False
) -> list[Entry]:
    query = select(audit) if before_key is None else select(audit).where(audit.c.key < before_key)
    if not with_proposals:
        query = query.where(~audit.c.action.startswith(DISMISSAL))
    return [Entry(*row) for row in connection.execute(query.order_by(audit.c.key.desc()).limit(limit))]
