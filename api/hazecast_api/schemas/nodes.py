"""The requests and replies of the routes for nodes."""

from typing import Literal

from pydantic import Field

from hazecast.health.node import NodeHealth
from hazecast.payloads.spec import PayloadSpec
from hazecast.protocol.field_types import Moment, ShortText
from hazecast_api.schemas.common import Body, Reply


class Nodes(Reply):
    """The radio nodes that have been heard or placed."""

    nodes: list[NodeHealth]
    """The nodes to visit come first."""


class PostedPlacement(Body):
    """Where a node stands from a time on."""

    station: ShortText | None = Field(examples=["centre"])
    """The station's id. Null retires the node."""
    since: Moment | None = None
    """The default is now. Hourly values follow the change, also in the past."""
    payload: PayloadSpec | None = None
    """The node's payload format. Payloads that were kept as undecodable are then decoded again."""
    replace: bool = False
    """Confirms that it replaces later or ended placements, or moves over 7 days of readings.

    Without it, that is `confirmation_needed`.
    """


class PlacedNode(NodeHealth):
    """The state of a node after a placement."""

    change: int | None
    """The key under which the placement can be undone. Null if the node stood there already."""


class PostedMaintenance(Body):
    """The beginning or the end of a node's maintenance."""

    action: Literal["begin", "end"]
    at: Moment | None = None
    """When the maintenance begins or ends. The default is now."""
    until: Moment | None = None
    """With `begin`, the end of the period if it is known already."""
    reason: ShortText = "maintenance"
