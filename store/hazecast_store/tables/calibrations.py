"""Calibrations of nodes. A calibration is revoked, never deleted, and hourly values follow each change."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Connection, insert, select, update

from hazecast.measurements.calibration import Calibration, Correction
from hazecast.times import LATEST
from hazecast_store.db.schema import calibrations
from hazecast_store.tables import recompute_queue


def add(connection: Connection, calibration: Calibration) -> int:
    """Store a calibration under a new key, and return that key. The key that it came with is not used."""
    values = calibration._asdict()
    del values["key"]
    values["correction"] = calibration.correction.model_dump()
    statement = insert(calibrations).values(values).returning(calibrations.c.key)
    key: int = connection.execute(statement).scalar_one()
    _queue_recompute(connection, calibration.node_key, calibration.since)
    return key


def revoke(connection: Connection, key: int, now: datetime) -> bool:
    """Take a calibration out of force. Returns False if there is none in force with this key."""
    columns = calibrations.c
    statement = (
        update(calibrations)
        .where(columns.key == key, columns.revoked_at.is_(None))
        .values(revoked_at=now)
        .returning(columns.node_key, columns.since)
    )
    revoked = connection.execute(statement).first()
    if revoked is None:
        return False
    _queue_recompute(connection, revoked.node_key, revoked.since)
    return True


def of_nodes(connection: Connection, node_keys: Collection[int]) -> list[Calibration]:
    """Return the calibrations of these nodes, revoked ones too, in the order in which they take effect."""
    columns = calibrations.c
    query = select(calibrations).where(columns.node_key.in_(node_keys)).order_by(columns.since, columns.key)
    return [
        Calibration(**{**row, "correction": Correction.model_validate(row["correction"])})
        for row in connection.execute(query).mappings()
    ]


def _queue_recompute(connection: Connection, node_key: int, since: datetime) -> None:
    recompute_queue.mark(connection, [recompute_queue.DirtyRange([node_key], None, since, LATEST)])
