"""Tokens for the HTTP API. Only their digests are stored; 256 random bits need no salt or slow hash."""

import hashlib
import secrets
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, delete, select

from hazecast.permissions import Scope
from hazecast_store.db.bulk_insert import insert
from hazecast_store.db.schema import tokens


class Holder(NamedTuple):
    name: str
    scopes: list[str]
    created_at: datetime


_SELECT = select(tokens.c.name, tokens.c.scopes, tokens.c.created_at)


def create(connection: Connection, name: str, scopes: Collection[Scope], now: datetime) -> str | None:
    """None if the name is taken."""
    token = secrets.token_urlsafe(32)
    values = {
        "name": name,
        "digest": _digest(token),
        "created_at": now,
        "scopes": " ".join(sorted(set(scopes))),
    }
    statement = insert(connection, tokens).values(values).on_conflict_do_nothing()
    return token if connection.scalar(statement.returning(tokens.c.name)) else None


def revoke(connection: Connection, name: str) -> bool:
    return connection.execute(delete(tokens).where(tokens.c.name == name)).rowcount > 0


def list_all(connection: Connection) -> list[Holder]:
    rows = connection.execute(_SELECT.order_by(tokens.c.created_at))
    return [Holder(name, scopes.split(), created_at) for name, scopes, created_at in rows]


def holder(connection: Connection, token: str) -> Holder | None:
    row = connection.execute(_SELECT.where(tokens.c.digest == _digest(token))).first()
    return Holder(row.name, row.scopes.split(), row.created_at) if row else None


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
