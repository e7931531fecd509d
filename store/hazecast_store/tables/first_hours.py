"""When each station's hourly values of pollutants begin."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, or_, select

from hazecast.measurements.quantities import POLLUTANTS
from hazecast.times import LATEST
from hazecast_store.db.schema import hourly, stations


class FirstHours(NamedTuple):
    """The starts of a station's first hour, and of its first that rests on a reference instrument."""

    start: datetime
    # This is LATEST if there is none.
    reference_start: datetime


def by_station(connection: Connection, reference_keys: list[int]) -> dict[int, FirstHours]:
    """Return the first hours of each station that has any, by its key. A withheld value counts too.

    Only the stations with `reference_keys` are searched for a reference hour. Any other would be read whole.
    """
    has_value = or_(hourly.c.withheld.is_not(None), *(hourly.c[name].is_not(None) for name in POLLUTANTS))
    starts = select(hourly.c.start).where(hourly.c.station_key == stations.c.key, has_value)
    first = starts.order_by(hourly.c.start).limit(1)
    is_reference = or_(hourly.c.basis.is_(None), hourly.c.basis.contains("reference"))

    of_references = select(stations.c.key, first.where(is_reference).scalar_subquery())
    reference_starts = dict(connection.execute(of_references.where(stations.c.key.in_(reference_keys))).all())
    return {
        key: FirstHours(start, reference_start=reference_starts.get(key) or LATEST)
        for key, start in connection.execute(select(stations.c.key, first.scalar_subquery()))
        if start is not None
    }
