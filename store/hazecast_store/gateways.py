"""The latest status of each gateway."""

from sqlalchemy import Connection, select

from hazecast.messages import Status
from hazecast_store.schema import gateways
from hazecast_store.statements import insert


def save(connection: Connection, gateway_id: str, status: Status) -> None:
    """Fields that the status leaves out, as a last will does, keep their last known values."""
    known = connection.scalar(select(gateways.c.status).where(gateways.c.id == gateway_id)) or {}
    merged = known | status.model_dump(mode="json", exclude_unset=True)
    statement = insert(connection, gateways).values(id=gateway_id, status=merged)
    connection.execute(statement.on_conflict_do_update(index_elements=["id"], set_={"status": merged}))


def every(connection: Connection) -> dict[str, Status]:
    return {row.id: Status.model_validate(row.status) for row in connection.execute(select(gateways))}
