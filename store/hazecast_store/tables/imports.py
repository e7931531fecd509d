"""The record of imported files. The `entry` of an imported reading names its import."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, insert, select, update

from hazecast.errors import HazecastError
from hazecast.geo.station import Station
from hazecast.measurements.calibration import Calibration, Correction
from hazecast.measurements.quantities import Pollutant
from hazecast.times import EARLIEST
from hazecast_store.db.bulk_insert import insert_rows
from hazecast_store.db.schema import imports, placements, readings
from hazecast_store.tables import calibrations, nodes, recompute_queue

# A file may give one time several different rows. The nth has this much times n added to its entry.
TWIN_STEP = 2**32
# Of the calibration that marks values which came calibrated.
AUTHOR = "import"


class Import(NamedTuple):
    key: int
    source: str
    imported_at: datetime
    changed_values: int | None
    undone_at: datetime | None


def import_of(entry: int) -> int:
    return entry % TWIN_STEP


def begin(connection: Connection, source: str, now: datetime) -> int:
    """A key above that of every earlier import."""
    statement = insert(imports).values(source=source, imported_at=now).returning(imports.c.key)
    return int(connection.execute(statement).scalar_one())


def finish(connection: Connection, key: int, changed_values: int) -> None:
    connection.execute(update(imports).where(imports.c.key == key).values(changed_values=changed_values))


def calibrated_node(connection: Connection, station: Station, *, simulated: bool) -> int:
    """The stand-in for values that came calibrated. The calibration of a station's raw imports is not its."""
    address = nodes.calibrated_import_address(station.id)
    key = nodes.register(connection, {address: simulated}, nodes.NodeKind.IMPORT)[address]
    insert_rows(connection, placements, [(key, EARLIEST, None, station.key)])
    return key


def mark_calibrated(connection: Connection, node_key: int, names: Iterable[Pollutant], now: datetime) -> None:
    """By a calibration that changes nothing, so that their hourly values say what they rest on."""
    known = {each.quantity for each in calibrations.of_nodes(connection, [node_key]) if not each.revoked_at}
    for name in sorted(set(names) - known):
        same, note = Correction(form="line"), "calibrated before it was imported"
        calibrations.add(connection, Calibration(0, node_key, name, EARLIEST, same, note, AUTHOR, now, None))


def list_all(connection: Connection) -> list[Import]:
    return [Import(**row) for row in connection.execute(select(imports).order_by(imports.c.key)).mappings()]


def undo(connection: Connection, key: int, now: datetime) -> int:
    """Removes its readings, so that those which it superseded count again. Returns how many rows went."""
    standing = imports.c.key == key, imports.c.undone_at.is_(None)
    if not connection.execute(update(imports).where(*standing).values(undone_at=now)).rowcount:
        raise HazecastError(f"There is no import {key} to undo. `hazecast imports list` shows them.")
    its = readings.c.gateway_id.is_(None), readings.c.entry % TWIN_STEP == key
    time = readings.c.observed_at
    extents = (
        select(readings.c.node_key, func.min(time), func.max(time)).where(*its).group_by(readings.c.node_key)
    )
    recompute_queue.mark(
        connection,
        [recompute_queue.DirtyRange([node], None, *ends) for node, *ends in connection.execute(extents)],
    )
    return connection.execute(delete(readings).where(*its)).rowcount
