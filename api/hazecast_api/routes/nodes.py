"""Nodes, gateways and radio commands. Reading needs the scope `network`, and writing `operate`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query, Request
from pydantic import AwareDatetime, Field, TypeAdapter

from hazecast.health.gateway import GatewayHealth
from hazecast.health.node import NodeHealth
from hazecast.identifiers import GATEWAY_ID_PATTERN, node_address
from hazecast.payloads import PayloadSpec
from hazecast.protocol import radio_commands
from hazecast.protocol.mqtt_messages import Moment, ShortText
from hazecast.protocol.radio_commands import CommandId, Finding
from hazecast_api import checks
from hazecast_api.auth import NETWORK, Operator
from hazecast_api.context import Context
from hazecast_api.dependencies import RequestContext
from hazecast_api.errors import ProblemError
from hazecast_api.pagination import Cursor, cursor_at, place_of
from hazecast_api.schemas.common import Body, Reply
from hazecast_store.services import network_health, retention
from hazecast_store.services import nodes as siting
from hazecast_store.services.context import Actor
from hazecast_store.tables import audit_log, nodes
from hazecast_store.tables import radio_commands as commands

router = APIRouter(tags=["network"])

_Address = Annotated[str, Path(max_length=40, examples=["0013A20051A00001"])]
_CommandId = Annotated[CommandId, Path()]
_KEY: TypeAdapter[int] = TypeAdapter(Annotated[int, Field(ge=0, lt=2**63)])


class Nodes(Reply):
    nodes: list[NodeHealth]
    """Those to visit first."""


class Gateways(Reply):
    gateways: list[GatewayHealth]


class PostedPlacement(Body):
    station: ShortText | None = Field(examples=["centre"])
    """Null retires the node."""
    since: Moment | None = None
    """By default now. Hourly values follow, also into the past."""
    payload: PayloadSpec | None = None
    """Kept payloads are then decoded again."""


class PostedMaintenance(Body):
    action: Literal["begin", "end"]
    at: Moment | None = None
    """By default now."""
    until: Moment | None = None
    """With `begin`, for a period whose end is known."""
    reason: ShortText = "maintenance"


class CommandReply(Reply):
    id: str
    gateway: str
    state: Literal["waiting", "running", "done", "failed", "expired"]
    error: str | None
    findings: list[Finding]
    next: int
    """As `first`, it gives only what comes after these."""


class AuditEntry(Reply):
    at: AwareDatetime
    author: str
    action: str


class Audit(Reply):
    entries: list[AuditEntry]
    next_cursor: str | None


@contextmanager
def _writing(request: Request, by: Actor, *, locked: bool = True) -> Iterator[Context]:
    state = request.app.state
    with state.database.write(lock="network" if locked else None) as connection:
        yield Context(connection, state.settings, by.now, state.settings.standard)


def _node(context: Context, address: str) -> NodeHealth:
    known = nodes.get(context.connection, node_address(address))
    every = network_health.health(context.connection, context.settings, context.now).nodes
    return next(each for each in every if each.address == known.address)


@router.get("/nodes", dependencies=[NETWORK])
def list_nodes(context: RequestContext) -> Nodes:
    return Nodes(nodes=network_health.health(context.connection, context.settings, context.now).nodes)


@router.get("/nodes/{address}", dependencies=[NETWORK])
def get_node(context: RequestContext, address: _Address) -> NodeHealth:
    return _node(context, address)


@router.get("/gateways", dependencies=[NETWORK])
def list_gateways(context: RequestContext) -> Gateways:
    return Gateways(
        gateways=network_health.health(context.connection, context.settings, context.now).gateways
    )


@router.post("/nodes/{address}/placement")
def place(address: _Address, body: PostedPlacement, request: Request, by: Operator) -> NodeHealth:
    with _writing(request, by) as context:
        since = body.since or by.now.replace(microsecond=0)
        with retention.keeping_frozen_hours(context.connection, context.settings.timezone):
            moved = siting.move(context.connection, address, body.station, since, by)
        siting.configure(context.connection, moved.node.address, by, payload=body.payload)
        return _node(context, address)


@router.post("/nodes/{address}/maintenance")
def maintenance(address: _Address, body: PostedMaintenance, request: Request, by: Operator) -> NodeHealth:
    """A node's readings in maintenance are stored, and count for no hourly value."""
    with _writing(request, by) as context:
        at, address = body.at or by.now.replace(microsecond=0), node_address(address)
        if body.action == "begin":
            siting.begin_maintenance(context.connection, address, at, body.until, body.reason, by)
        else:
            siting.end_maintenance(context.connection, address, at, by)
        return _node(context, address)


@router.post("/nodes/{address}/checks")
def begin_check(address: _Address, request: Request, by: Operator) -> checks.Check:
    """While the verdict is `waiting`, ask /v1/checks/{id} again."""
    with _writing(request, by, locked=False) as context:
        return checks.with_api_hop(context, checks.begin(context, node_address(address), by))


@router.get("/checks/{check_id}", dependencies=[NETWORK])
def get_check(context: RequestContext, check_id: _CommandId) -> checks.Check:
    return checks.with_api_hop(context, checks.progress(context, check_id))


@router.post("/gateways/{gateway_id}/commands", status_code=202)
def send_command(
    gateway_id: Annotated[str, Path(pattern=GATEWAY_ID_PATTERN, examples=["demo"])],
    body: Annotated[radio_commands.Request, Field(examples=[{"kind": "scan"}])],
    request: Request,
    by: Operator,
) -> CommandReply:
    """It starts within 20 s or never, and is not sent again. Follow it at /v1/commands/{id}."""
    with _writing(request, by, locked=False) as context:
        return get_command(context, commands.submit(context.connection, gateway_id, body, *by))


@router.get("/commands/{command_id}", dependencies=[NETWORK])
def get_command(
    context: RequestContext, command_id: _CommandId, first: Annotated[int, Query(ge=0, le=10**6)] = 0
) -> CommandReply:
    if not (found := commands.progress(context.connection, command_id, context.now, first)):
        raise ProblemError(404, "not_found", "There is no such command.")
    return CommandReply(
        id=command_id,
        gateway=found.gateway_id,
        state=found.state,
        error=found.error,
        findings=list(found.findings.values()),
        next=max(found.findings, default=first - 1) + 1,
    )


@router.get("/audit", dependencies=[NETWORK])
def get_audit(
    context: RequestContext, limit: Annotated[int, Query(ge=1, le=1000)] = 100, cursor: Cursor = None
) -> Audit:
    """Each change with who made it, newest first."""
    found = audit_log.newest(context.connection, limit + 1, place_of(cursor, _KEY) if cursor else None)
    return Audit(
        entries=[
            AuditEntry(at=context.local(each.at), author=each.author, action=each.action)
            for each in found[:limit]
        ],
        next_cursor=cursor_at(found[limit - 1].key) if len(found) > limit else None,
    )
