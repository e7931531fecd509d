"""Which stand-ins hold values of a pollutant. With their grade, that decides a station's automatic role.

The answer is kept in a column, because every request needs it and the readings may be millions.
"""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, func, literal, select, update

from hazecast.measurements.quantities import POLLUTANTS
from hazecast.times import EARLIEST, LATEST
from hazecast_store.db.schema import nodes, placements, readings
from hazecast_store.tables import recompute_queue
from hazecast_store.tables.imports import IS_VISIBLE


def note_pollutants(connection: Connection, node_keys: Collection[int]) -> None:
    """Record that these stand-ins have been given a pollutant's values."""
    if node_keys:
        _set(connection, True, nodes.c.key.in_(node_keys))


def stand_ins_with_pollutants(connection: Connection) -> set[int]:
    """Return the keys of the stand-ins that hold values of a pollutant."""
    return set(connection.scalars(select(nodes.c.key).where(nodes.c.has_pollutants)))


def recheck(connection: Connection) -> None:
    """Find the stand-ins that have lost their last pollutant value, after readings were deleted."""
    has_pollutant = func.coalesce(*(readings.c[pollutant] for pollutant in POLLUTANTS)).is_not(None)
    first_match = (
        select(literal(1)).where(readings.c.node_key == nodes.c.key, has_pollutant, IS_VISIBLE).limit(1)
    )
    _set(connection, False, first_match.scalar_subquery().is_(None))


def _set(connection: Connection, has_pollutants: bool, *conditions: ColumnElement[bool]) -> None:
    """Change the mark, and queue the hours of the stations where it decides whether sensors count."""
    statement = update(nodes).where(nodes.c.has_pollutants != has_pollutants, *conditions)
    changed_keys = connection.scalars(
        statement.values(has_pollutants=has_pollutants).returning(nodes.c.key)
    ).all()
    if not changed_keys:
        return
    references = select(nodes.c.key).where(nodes.c.key.in_(changed_keys), nodes.c.grade == "reference")
    their_stations = select(placements.c.station_key).where(
        placements.c.node_key.in_(references.correlate(None))
    )
    with_sensors = (
        select(placements.c.station_key)
        .join(nodes)
        .where(placements.c.station_key.in_(their_stations), nodes.c.grade == "sensor")
        .distinct()
    )
    station_keys = connection.scalars(with_sensors).all()
    recompute_queue.mark(
        connection, [recompute_queue.DirtyRange((), key, EARLIEST, LATEST) for key in station_keys]
    )
