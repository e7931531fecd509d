"""Tokens for writing over HTTP. Only their digests are stored; 256 random bits need no salt or slow hash."""

import hashlib
import secrets
from datetime import datetime

from sqlalchemy import Connection, delete, select

from hazecast_store.schema import tokens
from hazecast_store.statements import insert


def create(connection: Connection, name: str, now: datetime) -> str | None:
    """None if the name is taken."""
    token = secrets.token_urlsafe(32)
    statement = insert(connection, tokens).values(name=name, digest=_digest(token), created_at=now)
    return token if connection.scalar(statement.on_conflict_do_nothing().returning(tokens.c.name)) else None


def revoke(connection: Connection, name: str) -> bool:
    return connection.execute(delete(tokens).where(tokens.c.name == name)).rowcount > 0


def every(connection: Connection) -> dict[str, datetime]:
    return {
        row.name: row.created_at for row in connection.execute(select(tokens).order_by(tokens.c.created_at))
    }


def holder(connection: Connection, token: str) -> str | None:
    name: str | None = connection.scalar(select(tokens.c.name).where(tokens.c.digest == _digest(token)))
    return name


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
