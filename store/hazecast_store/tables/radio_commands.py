"""Radio commands on their way to a gateway, and what came back."""

import json
import secrets
from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import Connection, func, insert, select, update

from hazecast.errors import HazecastError
from hazecast.health.gateway import is_gateway_online
from hazecast.protocol.radio_commands import COMMAND_VALID_FOR, Command, Finding, Reply, Request, duration
from hazecast_store.db.bulk_insert import insert_rows
from hazecast_store.db.schema import radio_commands, radio_findings
from hazecast_store.tables import audit_log, gateways

_REQUEST: TypeAdapter[Request] = TypeAdapter(Request)
_TABLE = radio_commands.c
# A gateway's findings count from 0.
MEMO_POSITION = -1


class GatewayUnavailableError(HazecastError):
    pass


class Progress(NamedTuple):
    gateway_id: str
    request: Request
    created_at: datetime
    state: Literal["waiting", "running", "done", "failed", "expired"]
    error: str | None
    # By position.
    findings: dict[int, Finding]


def submit(connection: Connection, gateway_id: str, request: Request, author: str, now: datetime) -> str:
    """Returns its id. A command for a gateway that is away is refused, not queued."""
    known = gateways.list_all(connection)
    if gateway_id not in known:
        raise GatewayUnavailableError(
            f"There is no gateway {gateway_id[:64]!r}. `hazecast gateways` lists them."
        )
    status, received_at, _ = known[gateway_id]
    if not is_gateway_online(status, received_at, now):
        raise GatewayUnavailableError(f"The gateway {gateway_id} is offline. Check its power and its uplink.")
    if status.connection is None:
        raise GatewayUnavailableError(f"The gateway {gateway_id} takes no commands. Upgrade Hazecast there.")
    command_id, fields = secrets.token_hex(16), request.model_dump(mode="json")
    secret = fields.pop("key", None)
    connection.execute(
        insert(radio_commands).values(
            id=command_id,
            gateway_id=gateway_id,
            connection=status.connection,
            author=author,
            request=fields,
            secret=secret,
            created_at=now,
        )
    )
    audit_log.record(connection, author, f"sent {gateway_id} the command {json.dumps(fields)}", now)
    return command_id


def add_memo(connection: Connection, command_id: str, memo: Finding) -> None:
    """What its sender wants to know again later. `progress` gives it only if `first` asks for it."""
    insert_rows(connection, radio_findings, [(command_id, MEMO_POSITION, memo.to_json())])


def any_waiting(connection: Connection) -> bool:
    recent = select(_TABLE.id, _TABLE.relayed_at).order_by(_TABLE.created_at.desc()).limit(100).subquery()
    return bool(
        connection.scalar(select(func.count()).select_from(recent).where(recent.c.relayed_at.is_(None)))
    )


def claim(connection: Connection, now: datetime) -> list[tuple[str, Command]]:
    """With their gateways. Each is handed out once, and its key is erased then, also if it has expired."""
    rows = connection.execute(
        select(radio_commands).where(_TABLE.relayed_at.is_(None)).with_for_update()
    ).all()
    claimed = []
    for row in rows:
        expires_at = row.created_at + COMMAND_VALID_FOR
        changes = {"relayed_at": now, "secret": None} | ({"outcome": "expired"} if expires_at < now else {})
        connection.execute(update(radio_commands).where(_TABLE.id == row.id).values(changes))
        if now <= expires_at:
            request = _REQUEST.validate_python(row.request | ({"key": row.secret} if row.secret else {}))
            command = Command(id=row.id, connection=row.connection, expires_at=expires_at, request=request)
            claimed.append((row.gateway_id, command))
    return claimed


def add_replies(connection: Connection, replies: Sequence[tuple[str, Reply]]) -> None:
    """Only the gateway that a command went to can answer it."""
    query = select(_TABLE.gateway_id, _TABLE.id).where(_TABLE.id.in_({reply.id for _, reply in replies}))
    asked = set(map(tuple, connection.execute(query)))
    ours = [reply for gateway_id, reply in replies if (gateway_id, reply.id) in asked]
    insert_rows(connection, radio_findings, [(r.id, r.index, r.finding.to_json()) for r in ours if r.finding])
    for reply in ours:
        if reply.outcome:
            ending = {"outcome": reply.outcome, "error": reply.error}
            connection.execute(update(radio_commands).where(_TABLE.id == reply.id).values(ending))


def progress(connection: Connection, command_id: str, now: datetime, first: int = 0) -> Progress | None:
    if not (row := connection.execute(select(radio_commands).where(_TABLE.id == command_id)).first()):
        return None
    table = radio_findings.c
    query = select(table.position, table.json).where(table.command_id == command_id, table.position >= first)
    findings = {
        at: Finding.model_validate_json(text)
        for at, text in connection.execute(query.order_by(table.position))
    }
    request, state, error = _REQUEST.validate_python(row.request), row.outcome, row.error
    late = now - row.created_at - COMMAND_VALID_FOR
    if state == "expired" or (row.relayed_at is None and late.total_seconds() > 0):
        state, error = "expired", "It expired before it was sent on. Check that `hazecast ingest` runs."
    elif state is None and late > duration(request):
        state, error = (
            "expired",
            "The gateway did not answer. Check its uplink, and that the broker lets it read commands.",
        )
    return Progress(
        row.gateway_id,
        request,
        row.created_at,
        state or ("running" if row.relayed_at else "waiting"),
        error,
        findings,
    )
