"""The replies of the routes for gateways and radio commands."""

from hazecast.health.gateway import GatewayHealth
from hazecast.protocol.radio_commands import Finding
from hazecast_api.schemas.common import Reply
from hazecast_store.services.radio_commands import CommandState


class Gateways(Reply):
    """The gateways that have sent a status."""

    gateways: list[GatewayHealth]


class CommandReply(Reply):
    """How far a radio command has come, and what it has found."""

    id: str
    gateway: str
    state: CommandState
    error: str | None
    findings: list[Finding]
    next: int
    """Pass this as `first` to get only the findings that come after these."""
