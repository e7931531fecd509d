"""Recording that a service runs. `system_status` judges from these records which services are alive."""

from datetime import datetime

from hazecast.health.freshness import Service
from hazecast_store.db.engine import Database
from hazecast_store.tables import heartbeats


def record_heartbeat(database: Database, service: Service, now: datetime, url: str | None = None) -> None:
    """Record a service's sign of life in a transaction of its own, with its URL if it has one."""
    with database.write() as connection:
        heartbeats.beat(connection, service, now, url)
