"""Calibrations of nodes. One is revoked, never deleted, and hourly values follow both ways."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Connection, insert, select, update

from hazecast.measurements.calibration import Calibration, Correction
from hazecast.times import LATEST
from hazecast_store.db.schema import calibrations
from hazecast_store.tables import recompute_queue


def add(connection: Connection, calibration: Calibration) -> int:
    values = calibration._asdict() | {"correction": calibration.correction.model_dump()}
    del values["key"]
    recompute_queue.mark(
        connection, [recompute_queue.DirtyRange([calibration.node_key], None, calibration.since, LATEST)]
    )
    return int(
        connection.execute(insert(calibrations).values(values).returning(calibrations.c.key)).scalar_one()
    )


def revoke(connection: Connection, key: int, now: datetime) -> bool:
    table = calibrations.c
    statement = (
        update(calibrations).where(table.key == key, table.revoked_at.is_(None)).values(revoked_at=now)
    )
    if row := connection.execute(statement.returning(table.node_key, table.since)).first():
        recompute_queue.mark(
            connection, [recompute_queue.DirtyRange([row.node_key], None, row.since, LATEST)]
        )
    return row is not None


def of_nodes(connection: Connection, node_keys: Collection[int]) -> list[Calibration]:
    """In the order in which they take over from each other. Revoked ones are among them."""
    table = calibrations.c
    query = select(calibrations).where(table.node_key.in_(node_keys)).order_by(table.since, table.key)
    return [
        Calibration(**{**row, "correction": Correction.model_validate(row["correction"])})
        for row in connection.execute(query).mappings()
    ]
