"""When each station had readings of a simulated node."""

from collections import defaultdict
from collections.abc import Collection
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Connection, literal, select, update

from hazecast.measurements.flags import Basis, Grade
from hazecast.times import EARLIEST, LATEST, Period
from hazecast_store.db.schema import nodes, placements
from hazecast_store.db.schema import readings as readings_table
from hazecast_store.tables import prunings, readings
from hazecast_store.tables.imports import IS_VISIBLE
from hazecast_store.tables.nodes import NodeKind


class SimulatedSpan(NamedTuple):
    """A time in which a station's values of one grade may rest on simulated readings."""

    period: Period
    # This is None at a station that has never had a real node, where every value is simulated.
    grade: Grade | None

    def overlaps(self, period: Period) -> bool:
        """Tell whether the span has a moment in common with a period."""
        return self.period.start < period.end and period.start < self.period.end

    def gives(self, basis: Basis) -> bool:
        """Tell whether a value with this basis can come from the span's node."""
        return self.grade is None or (self.grade == "reference") == (basis == "reference")


_ALWAYS = SimulatedSpan(Period(EARLIEST, LATEST), grade=None)


def at_stations(connection: Connection, station_keys: Collection[int]) -> dict[int, list[SimulatedSpan]]:
    """Return the spans by station key. Each of the stations has had a simulated node."""
    if not station_keys:
        return {}
    at_these = placements.c.station_key.in_(station_keys)
    with_real_node = select(placements.c.station_key).join(nodes).where(at_these, ~nodes.c.simulated)
    mixed_keys = set(connection.scalars(with_real_node))
    spans = {key: [_ALWAYS] for key in station_keys if key not in mixed_keys}
    if mixed_keys:
        spans |= _beside_real_nodes(connection, mixed_keys)
    return spans


def forget_emptied_stand_ins(connection: Connection) -> None:
    """Take the mark off simulated stand-ins that hold no reading any more, so that real files can follow."""
    first_reading = select(literal(1)).where(readings_table.c.node_key == nodes.c.key, IS_VISIBLE).limit(1)
    is_emptied = (nodes.c.kind == NodeKind.IMPORT.value, first_reading.scalar_subquery().is_(None))
    connection.execute(update(nodes).where(nodes.c.simulated, *is_emptied).values(simulated=False))


def _beside_real_nodes(connection: Connection, station_keys: set[int]) -> dict[int, list[SimulatedSpan]]:
    """Narrow each placement of a simulated node to the time from its first to its last reading."""
    pruned_before = prunings.pruned_before(connection) or EARLIEST
    query = select(placements, nodes.c.grade, nodes.c.kind).join(nodes)
    query = query.where(placements.c.station_key.in_(station_keys), nodes.c.simulated)
    spans = defaultdict(list)
    for row in connection.execute(query).all():
        until = row.until or LATEST
        first = readings.earliest_time(connection, [row.node_key], Period(row.since, until))
        last = readings.latest_time(connection, [row.node_key], Period(row.since, until))
        if first is not None and last is not None:
            spans[row.station_key].append(
                SimulatedSpan(Period(first, last + timedelta.resolution), row.grade)
            )
        if row.kind == NodeKind.RADIO and row.since < pruned_before:
            # These readings are deleted, but the hours that were derived from them are not.
            frozen = Period(row.since, min(until, pruned_before))
            spans[row.station_key].append(SimulatedSpan(frozen, row.grade))
    return spans
