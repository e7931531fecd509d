"""When each service last showed that it runs."""

from datetime import datetime, timedelta
from typing import Literal, NamedTuple, TypeAlias

from sqlalchemy import Connection, select

from hazecast_store.db.bulk_insert import insert
from hazecast_store.db.schema import heartbeats

Service: TypeAlias = Literal["ingest", "forecaster", "api"]
BEAT_EVERY = timedelta(seconds=30)


class Heartbeat(NamedTuple):
    at: datetime
    # For the API, its address.
    detail: str | None


def beat(connection: Connection, service: Service, now: datetime, detail: str | None = None) -> None:
    values = {"at": now, "detail": detail}
    statement = insert(connection, heartbeats).values(service=service, **values)
    connection.execute(statement.on_conflict_do_update(index_elements=["service"], set_=values))


def list_all(connection: Connection) -> dict[str, Heartbeat]:
    return {service: Heartbeat(*rest) for service, *rest in connection.execute(select(heartbeats))}
