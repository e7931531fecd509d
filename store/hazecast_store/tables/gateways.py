"""The latest status of each gateway."""

from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection, delete, select

from hazecast.health.gateway import MAX_CLOCK_SKEW_S
from hazecast.protocol.mqtt_messages import GatewayStatus
from hazecast.times import EARLIEST
from hazecast_store.db.bulk_insert import insert
from hazecast_store.db.schema import gateways, node_links


class Gateway(NamedTuple):
    status: GatewayStatus
    # By the server's clock.
    received_at: datetime | None
    skew_s: float | None


def save(
    connection: Connection, gateway_id: str, status: GatewayStatus, now: datetime, *, retained: bool
) -> None:
    """A last will changes only `online`. A retained status may be of any age, so it measures no skew."""
    stored = list_all(connection, gateway_id).get(gateway_id)
    if stored is None and retained and not status.online:  # the broker remembers one that we have forgotten
        return
    known = stored or Gateway(status, None, None)
    received_at, skew_s = known[1:]
    if not status.online:
        status = known.status.model_copy(update={"online": False})
    elif not retained:
        received_at, skew_s = now, None
        if status.sent_at:
            skew_s = round((status.sent_at - now).total_seconds(), 1) or 0.0  # and not -0.0
    elif received_at and status.sent_at == known.status.sent_at:
        return
    elif status.sent_at:
        # In seconds, as a date that was corrected by a wild skew could leave the calendar.
        age_s = (now - status.sent_at).total_seconds() + (skew_s or 0)
        if -MAX_CLOCK_SKEW_S <= age_s <= (now - EARLIEST).total_seconds():
            received_at = now - timedelta(seconds=max(age_s, 0))
    values = {
        "status": status.model_dump(mode="json", exclude={"nodes"}),
        "received_at": received_at,
        "skew_s": skew_s,
    }
    statement = insert(connection, gateways).values(id=gateway_id, **values)
    connection.execute(statement.on_conflict_do_update(index_elements=["id"], set_=values))


def list_all(connection: Connection, only: str | None = None) -> dict[str, Gateway]:
    query = select(gateways) if only is None else select(gateways).where(gateways.c.id == only)
    rows = connection.execute(query)
    return {
        row.id: Gateway(GatewayStatus.model_validate(row.status), row.received_at, row.skew_s) for row in rows
    }


def forget(connection: Connection, gateway_id: str) -> bool:
    connection.execute(delete(node_links).where(node_links.c.gateway_id == gateway_id))
    return connection.execute(delete(gateways).where(gateways.c.id == gateway_id)).rowcount > 0
