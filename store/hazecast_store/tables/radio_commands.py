"""Radio commands on their way to a gateway, and the findings that came back."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import Connection, Row, func, insert, select, update

from hazecast.protocol.radio_commands import Finding, RadioReply, RadioRequest
from hazecast_store.db.bulk_insert import insert_rows
from hazecast_store.db.schema import radio_commands, radio_findings

_REQUEST: TypeAdapter[RadioRequest] = TypeAdapter(RadioRequest)
# A gateway numbers its findings from 0, so the sender's memo is stored among them at this position.
_MEMO_POSITION = -1
# Ingest looks for waiting commands several times a second, so it looks only among this many of the newest.
_NEWEST_COMMANDS = 100


class StoredCommand(NamedTuple):
    """A command for a gateway, and how far it has come."""

    id: str
    gateway_id: str
    # The gateway's connection to the broker. A command is valid only on the one that it was made for.
    gateway_connection: str
    author: str
    # A link key in the request is kept only until the command is relayed.
    request: RadioRequest
    created_at: datetime
    # When ingest took it, to publish it or to let it expire.
    relayed_at: datetime | None = None
    outcome: Literal["done", "failed", "expired"] | None = None
    error: str | None = None


def add(connection: Connection, command: StoredCommand) -> None:
    """Store a new command. Its link key goes into a column of its own, so that it can be erased."""
    request_fields = command.request.model_dump(mode="json")
    link_key = request_fields.pop("key", None)
    statement = insert(radio_commands).values(
        id=command.id,
        gateway_id=command.gateway_id,
        connection=command.gateway_connection,
        author=command.author,
        request=request_fields,
        secret=link_key,
        created_at=command.created_at,
    )
    connection.execute(statement)


def find(connection: Connection, command_id: str) -> StoredCommand | None:
    """Return one command without its link key, or None if there is no such command."""
    row = connection.execute(select(radio_commands).where(radio_commands.c.id == command_id)).first()
    return _command_from_row(row, link_key=None) if row else None


def any_waiting(connection: Connection) -> bool:
    """Return whether a recent command has yet to be relayed."""
    newest = (
        select(radio_commands.c.id, radio_commands.c.relayed_at)
        .order_by(radio_commands.c.created_at.desc())
        .limit(_NEWEST_COMMANDS)
        .subquery()
    )
    count_waiting = select(func.count()).select_from(newest).where(newest.c.relayed_at.is_(None))
    return bool(connection.scalar(count_waiting))


def lock_waiting(connection: Connection) -> list[StoredCommand]:
    """Return the commands that have yet to be relayed, with their link keys.

    Their rows stay locked until the transaction ends, so that no other worker takes them too.
    """
    query = select(radio_commands).where(radio_commands.c.relayed_at.is_(None)).with_for_update()
    return [_command_from_row(row, link_key=row.secret) for row in connection.execute(query)]


def mark_relayed(connection: Connection, command_id: str, now: datetime, *, expired: bool) -> None:
    """Record that ingest has taken a command, and erase its link key."""
    changes: dict[str, object] = {"relayed_at": now, "secret": None}
    if expired:
        changes["outcome"] = "expired"
    connection.execute(update(radio_commands).where(radio_commands.c.id == command_id).values(changes))


def add_replies(connection: Connection, replies: Sequence[tuple[str, RadioReply]]) -> None:
    """Store replies, each given with the id of the gateway that sent it.

    Only the gateway that a command went to can answer it. Other replies are dropped.
    """
    command_ids = {reply.id for _, reply in replies}
    query = select(radio_commands.c.id, radio_commands.c.gateway_id).where(
        radio_commands.c.id.in_(command_ids)
    )
    gateway_by_command = {row.id: row.gateway_id for row in connection.execute(query)}
    accepted = [reply for gateway_id, reply in replies if gateway_by_command.get(reply.id) == gateway_id]

    finding_rows = [(reply.id, reply.index, reply.finding.to_json()) for reply in accepted if reply.finding]
    insert_rows(connection, radio_findings, finding_rows)
    for reply in accepted:
        if reply.outcome:
            statement = update(radio_commands).where(radio_commands.c.id == reply.id)
            connection.execute(statement.values(outcome=reply.outcome, error=reply.error))


def findings_of(connection: Connection, command_id: str, first: int) -> dict[int, Finding]:
    """Return a command's findings from the position `first` on, by position and in that order."""
    columns = radio_findings.c
    query = (
        select(columns.position, columns.json)
        .where(columns.command_id == command_id, columns.position >= first)
        .order_by(columns.position)
    )
    return {row.position: Finding.model_validate_json(row.json) for row in connection.execute(query)}


def add_memo(connection: Connection, command_id: str, memo: Finding) -> None:
    """Store a note with a command, which its sender wants to read again later."""
    insert_rows(connection, radio_findings, [(command_id, _MEMO_POSITION, memo.to_json())])


def memo_of(connection: Connection, command_id: str) -> Finding | None:
    """Return the note that a command's sender stored with it, if there is one."""
    return findings_of(connection, command_id, first=_MEMO_POSITION).get(_MEMO_POSITION)


def _command_from_row(row: Row[Any], link_key: str | None) -> StoredCommand:
    request_fields = dict(row.request)
    if link_key:
        request_fields["key"] = link_key
    return StoredCommand(
        id=row.id,
        gateway_id=row.gateway_id,
        gateway_connection=row.connection,
        author=row.author,
        request=_REQUEST.validate_python(request_fields),
        created_at=row.created_at,
        relayed_at=row.relayed_at,
        outcome=row.outcome,
        error=row.error,
    )
