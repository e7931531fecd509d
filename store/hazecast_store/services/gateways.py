"""Keeping the status messages of gateways, and forgetting a gateway that is gone."""

from datetime import datetime

from sqlalchemy import Connection

from hazecast.errors import HazecastError
from hazecast.health.gateway import record_after_status
from hazecast.protocol.mqtt_messages import GatewayStatus
from hazecast_store.services.context import Actor
from hazecast_store.tables import audit_log, gateways, node_status


def save_status(
    connection: Connection, gateway_id: str, status: GatewayStatus, now: datetime, *, retained: bool
) -> None:
    """Bring a gateway's record up to date with a status message that was received at `now`."""
    earlier = gateways.find(connection, gateway_id)
    record = record_after_status(earlier, status, now, retained=retained)
    if record is not None:
        gateways.save(connection, gateway_id, record)


def forget(connection: Connection, gateway_id: str, actor: Actor) -> None:
    """Remove a gateway and what it said of its nodes. The readings that came through it stay."""
    # PostgreSQL cannot even be asked for a text with a NUL in it.
    if not gateway_id.isprintable() or not gateways.remove(connection, gateway_id):
        raise HazecastError(f"There is no gateway {gateway_id!r}. `hazecast gateways` lists them.")
    node_status.remove_links(connection, gateway_id)
    audit_log.record(connection, actor.name, f"forgot the gateway {gateway_id}", actor.now)
