"""A station's raw readings, as its radio nodes sent them."""

from datetime import datetime, timedelta

from hazecast.geo.station import Station
from hazecast.health.node import is_node_online
from hazecast.measurements.flags import Flags, reading_flags
from hazecast.measurements.quantities import AMBIENT, UNITS, Quantity
from hazecast.times import DAY, Period
from hazecast_api.context import Context
from hazecast_api.schemas.readings import Latest, LatestValue, RawReading
from hazecast_store.tables import manual_flags, nodes, readings
from hazecast_store.tables.placements import placements_at
from hazecast_store.tables.readings import StoredReading

# Enough of a node's newest rows to hold each of its quantities, when each report has only one.
_NEWEST_ROWS = 40


class _Radios:
    def __init__(self, context: Context, station: Station, span: Period) -> None:
        placements = placements_at(context.connection, [station.key])
        self._nodes = nodes.by_keys(context.connection, {each.node_key for each in placements})
        self._marks = manual_flags.in_force(context.connection, node_keys=self._nodes.keys())
        self.stays = [
            (each.node_key, max(each.since, span.start), min(each.until or span.end, span.end))
            for each in placements
            if not self._nodes[each.node_key].is_import
            and each.since < span.end
            and span.start < (each.until or span.end)
        ]

    def is_stale(self, row: StoredReading, now: datetime) -> bool:
        return not is_node_online(
            row.observed_at, self._nodes[row.node_key].interval_s or row.interval_s, now
        )

    def flags(self, row: StoredReading) -> Flags:
        if any(mark.node_key == row.node_key and mark.covers(row.observed_at) for mark in self._marks):
            return dict.fromkeys(row.values, "maintenance")
        return reading_flags(row.values, self._nodes[row.node_key].grade)


def latest(context: Context, station: Station) -> Latest:
    """Nothing from the future counts."""
    radios = _Radios(context, station, Period(context.now - DAY, context.now + timedelta.resolution))
    rows = (row for stay in radios.stays for row in readings.newest(context.connection, *stay, _NEWEST_ROWS))
    newest = {name: row for row in sorted(rows, key=lambda row: row.observed_at) for name in row.values}
    values: dict[Quantity, LatestValue] = {
        name: LatestValue(
            value=row.values[name],
            unit=UNITS[name],
            observed_at=context.local(row.observed_at),
            flag=radios.flags(row).get(name),
            stale=radios.is_stale(row, context.now),
        )
        for name in AMBIENT
        if (row := newest.get(name))
    }
    return Latest(id=station.id, values=values, **context.labels(station.simulated))


def page(
    context: Context, station: Station, span: Period, after: tuple[datetime, int, int] | None, limit: int
) -> tuple[list[RawReading], tuple[datetime, int, int] | None]:
    """With the place of its last row, if more follow."""
    radios = _Radios(context, station, Period(after[0] if after else span.start, span.end))
    rows = [
        row for stay in radios.stays for row in readings.oldest(context.connection, *stay, after, limit + 1)
    ]
    rows.sort(key=lambda row: (row.observed_at, row.node_key, row.entry))
    shown = [
        RawReading(
            observed_at=context.local(row.observed_at),
            values={name: value for name, value in row.values.items() if name in AMBIENT},
            flags={name: flag for name, flag in radios.flags(row).items() if name in AMBIENT},
        )
        for row in rows[:limit]
    ]
    last = rows[limit - 1] if len(rows) > limit else None
    return shown, (last.observed_at, last.node_key, last.entry) if last else None
