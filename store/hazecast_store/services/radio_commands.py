"""Sending a radio command through a gateway, and following what comes back.

The store is the meeting place. A route or a command submits the request, ingest claims it and publishes it
over MQTT, and ingest stores the gateway's replies, which the sender then reads as the command's progress.
"""

import json
import secrets
from datetime import datetime
from typing import Literal, NamedTuple, TypeAlias

from sqlalchemy import Connection

from hazecast.errors import HazecastError
from hazecast.payloads.validation import check_payload_spec
from hazecast.protocol.radio_commands import (
    COMMAND_VALID_FOR,
    Finding,
    RadioCommand,
    RadioRequest,
    Watch,
    longest_duration,
)
from hazecast_store.services.context import Actor
from hazecast_store.tables import audit_log, gateways, radio_commands
from hazecast_store.tables.radio_commands import StoredCommand

CommandState: TypeAlias = Literal["waiting", "running", "done", "failed", "expired"]

_COMMAND_ID_BYTES = 16
_NEVER_RELAYED = "It expired before it was sent on. Check that `hazecast ingest` runs."
_NEVER_ANSWERED = "The gateway did not answer. Check its uplink, and that the broker lets it read commands."


class GatewayUnavailableError(HazecastError):
    """A gateway is unknown or offline, or takes no commands."""


class Progress(NamedTuple):
    """How far a command has come."""

    gateway_id: str
    request: RadioRequest
    created_at: datetime
    state: CommandState
    error: str | None
    # The findings that were asked for, by their position in the gateway's answer.
    findings: dict[int, Finding]
    # The position to ask from next time, in order to get only what is new.
    next_position: int


def submit(connection: Connection, gateway_id: str, request: RadioRequest, actor: Actor) -> str:
    """Store a command for ingest to relay, and return its id.

    A command for a gateway that is away is refused, not queued: it would run when nobody expects it.
    """
    if isinstance(request, Watch) and request.payload is not None:
        check_payload_spec(request.payload)
    command = StoredCommand(
        id=secrets.token_hex(_COMMAND_ID_BYTES),
        gateway_id=gateway_id,
        gateway_connection=_live_connection_of(connection, gateway_id, actor.now),
        author=actor.name,
        request=request,
        created_at=actor.now,
    )
    radio_commands.add(connection, command)
    without_link_key = json.dumps(request.model_dump(mode="json", exclude={"key"}))
    audit_log.record(connection, actor.name, f"sent {gateway_id} the command {without_link_key}", actor.now)
    return command.id


def any_waiting(connection: Connection) -> bool:
    """Return whether there is a command to claim. Unlike `claim`, this needs only a reading transaction."""
    return radio_commands.any_waiting(connection)


def claim(connection: Connection, now: datetime) -> list[tuple[str, RadioCommand]]:
    """Take the waiting commands, and return those that are still valid, each with its gateway's id.

    A command is handed out once. Its link key is erased from the store then, also if it has expired.
    """
    claimed = []
    for stored in radio_commands.lock_waiting(connection):
        expires_at = stored.created_at + COMMAND_VALID_FOR
        has_expired = now > expires_at
        radio_commands.mark_relayed(connection, stored.id, now, expired=has_expired)
        if not has_expired:
            command = RadioCommand(
                id=stored.id,
                connection=stored.gateway_connection,
                expires_at=expires_at,
                request=stored.request,
            )
            claimed.append((stored.gateway_id, command))
    return claimed


def progress(connection: Connection, command_id: str, now: datetime, first: int = 0) -> Progress | None:
    """Return a command's state, and its findings from the position `first` on. None if it does not exist."""
    stored = radio_commands.find(connection, command_id)
    if stored is None:
        return None
    findings = radio_commands.findings_of(connection, command_id, first)
    state, error = _state_and_error(stored, now)
    return Progress(
        gateway_id=stored.gateway_id,
        request=stored.request,
        created_at=stored.created_at,
        state=state,
        error=error,
        findings=findings,
        next_position=max(findings) + 1 if findings else first,
    )


def _live_connection_of(connection: Connection, gateway_id: str, now: datetime) -> str:
    """Return the name of a gateway's present connection to the broker, or say why it takes no command."""
    # PostgreSQL cannot even be asked for a text with a NUL in it.
    gateway = gateways.find(connection, gateway_id) if gateway_id.isprintable() else None
    if gateway is None:
        raise GatewayUnavailableError(
            f"There is no gateway {gateway_id[:64]!r}. `hazecast gateways` lists them."
        )
    if not gateway.is_online(now):
        raise GatewayUnavailableError(f"The gateway {gateway_id} is offline. Check its power and its uplink.")
    if gateway.status.connection is None:
        raise GatewayUnavailableError(f"The gateway {gateway_id} takes no commands. Upgrade Hazecast there.")
    return gateway.status.connection


def _state_and_error(command: StoredCommand, now: datetime) -> tuple[CommandState, str | None]:
    """Work out a command's state. Nothing is stored when a deadline passes, so the clock decides that."""
    must_start_by = command.created_at + COMMAND_VALID_FOR
    if command.outcome == "expired" or (command.relayed_at is None and now > must_start_by):
        return "expired", _NEVER_RELAYED
    if command.outcome is not None:
        return command.outcome, command.error
    if command.relayed_at is None:
        return "waiting", None
    if now > must_start_by + longest_duration(command.request):
        return "expired", _NEVER_ANSWERED
    return "running", None
