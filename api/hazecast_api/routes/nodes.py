"""The routes for nodes: their health, their placement and maintenance, and the node check.

Reading needs the scope `network`, and writing needs `operate`.
"""

from typing import Annotated

from fastapi import APIRouter, Path, Request, Response

from hazecast.health.node import NodeHealth
from hazecast.health.node_check import Check, Step
from hazecast.identifiers import MAX_RECORD_KEY, node_address
from hazecast.protocol.radio_commands import CommandId
from hazecast_api.auth import NETWORK, Operator
from hazecast_api.context import Context
from hazecast_api.dependencies import RequestContext, write_context
from hazecast_api.errors import ProblemError
from hazecast_api.schemas.nodes import Nodes, PlacedNode, PostedMaintenance, PostedPlacement
from hazecast_api.schemas.problem import ConfirmationProblem
from hazecast_store.services import (
    manual_flags,
    network_health,
    node_check,
    nodes,
    placement_history,
    readings,
    stations,
)
from hazecast_store.services.nodes import NodeSettings, PlacementRequest

router = APIRouter(tags=["network"])

_Address = Annotated[str, Path(max_length=40, examples=["0013A20051A00001"])]


@router.get("/nodes", dependencies=[NETWORK])
def list_nodes(context: RequestContext) -> Nodes:
    """List the radio nodes, with those to visit first."""
    network = network_health.health(context.connection, context.settings, context.now)
    return Nodes(nodes=network.nodes)


@router.get("/nodes/{address}", dependencies=[NETWORK])
def get_node(context: RequestContext, address: _Address) -> NodeHealth:
    """Show the state of one node."""
    return _node_health(context, address)


@router.post("/nodes/{address}/placement", responses={409: {"model": ConfirmationProblem}})
def place(address: _Address, body: PostedPlacement, request: Request, actor: Operator) -> PlacedNode:
    """Put a node at a station from a time on, move it there, or retire it."""
    placement = PlacementRequest(
        address=address,
        station_id=body.station,
        since=body.since or actor.now.replace(microsecond=0),
        settings=NodeSettings(payload=body.payload),
        replace=body.replace,
    )
    with write_context(request, actor, lock="network") as context:
        move = nodes.place(context.connection, placement, actor, context.settings.timezone)
        return PlacedNode(**dict(_node_health(context, address)), change=move.change_key)


@router.post("/placement-changes/{change}/undo", status_code=204, response_class=Response)
def undo_placement(
    change: Annotated[int, Path(ge=1, le=MAX_RECORD_KEY)], request: Request, actor: Operator
) -> None:
    """Take back a placement, a retirement or a swap, unless one of its nodes has been moved again since."""
    with write_context(request, actor, lock="network") as context:
        placement_history.undo(context.connection, change, actor, context.settings.timezone)


@router.post("/nodes/{address}/maintenance")
def maintenance(address: _Address, body: PostedMaintenance, request: Request, actor: Operator) -> NodeHealth:
    """Begin or end a node's maintenance. Its readings in that time are stored, but count for no hour."""
    radio_address = node_address(address)
    moment = body.at or actor.now.replace(microsecond=0)
    with write_context(request, actor, lock="network") as context:
        connection = context.connection
        if body.action == "begin":
            manual_flags.begin_maintenance(connection, radio_address, moment, body.until, body.reason, actor)
        else:
            manual_flags.end_maintenance(connection, radio_address, moment, actor)
        return _node_health(context, radio_address)


@router.post("/nodes/{address}/checks")
def begin_check(address: _Address, request: Request, actor: Operator) -> Check:
    """Begin to follow a node's next report from its radio to this API.

    While the verdict is `waiting`, ask again at /v1/checks/{id}.
    """
    with write_context(request, actor) as context:
        return _with_api_hop(context, node_check.begin(context, address, actor))


@router.get("/checks/{check_id}", dependencies=[NETWORK])
def get_check(context: RequestContext, check_id: Annotated[CommandId, Path()]) -> Check:
    """Show how far a check has come."""
    check = node_check.progress(context, check_id)
    if check is None:
        raise ProblemError(404, "not_found", "There is no such check.")
    return _with_api_hop(context, check)


def _node_health(context: Context, address: str) -> NodeHealth:
    return network_health.node_health(context.connection, context.settings, context.now, address)


def _with_api_hop(context: Context, check: Check) -> Check:
    """Add the last hop to a check that has passed the others, by the readings that a client would get."""
    if check.verdict != "passed" or check.station is None:
        return check
    latest = readings.latest(context, stations.get(context.connection, check.station).key)
    if check.is_reading_among(sample.observed_at for sample in latest.values()):
        return check.with_step(Step(hop="api", state="ok", text="Visible in the API."))
    text = "It is not among the station's latest readings. Check the node's placement."
    return check.with_step(Step(hop="api", state="failed", text=text))
