"""Creating, revoking and recognising the tokens of the HTTP API.

Callers that revoke a token hold the "tokens" lock, which makes a running API forget its cached replies.
"""

import hashlib
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from sqlalchemy import Connection

from hazecast.errors import HazecastError
from hazecast.permissions import SCOPES, TokenHolder
from hazecast_store.db.engine import Database
from hazecast_store.services.context import Actor
from hazecast_store.tables import audit_log, tokens

MAX_NAME_CHARS = 64
_TOKEN_BYTES = 32


def create(connection: Connection, name: str, scopes: Sequence[str], actor: Actor) -> str:
    """Make a token and return it. Only its digest is stored, so it cannot be shown again."""
    if not name or len(name) > MAX_NAME_CHARS or not name.isprintable():
        raise HazecastError(f"Give a name of 1 to {MAX_NAME_CHARS} printable characters.")
    if not scopes or any(scope not in SCOPES for scope in scopes):
        raise HazecastError(f"A scope is one of: {', '.join(SCOPES)}.")
    token = _store_new_token(connection, name, scopes, actor.now)
    audit_log.record(connection, actor.name, f"created the token {name} for {', '.join(scopes)}", actor.now)
    return token


def revoke(connection: Connection, name: str, actor: Actor) -> None:
    """End the token with this holder's name."""
    # PostgreSQL cannot even be asked for a text with a NUL in it.
    if not name.isprintable() or not tokens.remove(connection, name):
        raise HazecastError(f"There is no token named {name!r}. `hazecast token list` shows them.")
    audit_log.record(connection, actor.name, f"revoked the token {name}", actor.now)


@contextmanager
def temporary_read_token(database: Database, purpose: str, now: datetime) -> Iterator[str]:
    """Make a token that reads air quality and lasts only for the block.

    It is for a command that asks the API as a client would. Nobody is given it, so it is not audited.
    """
    name = f"{purpose}-{secrets.token_hex(4)}"
    with database.write() as connection:
        token = _store_new_token(connection, name, ["read"], now)
    try:
        yield token
    finally:
        with database.write(lock="tokens") as connection:
            tokens.remove(connection, name)


def list_all(connection: Connection) -> list[TokenHolder]:
    """Return the holders of all tokens, the oldest token first."""
    return tokens.list_all(connection)


def find_holder(connection: Connection, token: str) -> TokenHolder | None:
    """Return the holder of a token that a client has sent, or None if it is not a token of ours."""
    return tokens.find_by_digest(connection, _digest(token))


def _store_new_token(connection: Connection, name: str, scopes: Sequence[str], now: datetime) -> str:
    token = secrets.token_urlsafe(_TOKEN_BYTES)
    holder = TokenHolder(name=name, scopes=sorted(set(scopes)), created_at=now)
    if not tokens.add(connection, holder, _digest(token)):
        raise HazecastError(f"There is a token named {name!r}. Revoke it, or choose another name.")
    return token


def _digest(token: str) -> str:
    # A token has 256 random bits and cannot be guessed, so it needs neither a salt nor a slow hash.
    return hashlib.sha256(token.encode()).hexdigest()
