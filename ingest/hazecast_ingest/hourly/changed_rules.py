"""Noticing that a station's stored hours were derived under circumstances that no longer hold.

Its neighbours change when stations are added, moved or removed, and its role may change with its data. Each
recomputation compares the present with what it recorded, so no cause of such a change can be overlooked.
"""

from collections.abc import Collection

from hazecast.geo.neighbourhoods import Neighbourhood, neighbourhoods
from hazecast.geo.station import Station
from hazecast.times import EARLIEST, LATEST
from hazecast_store.db.engine import Connection
from hazecast_store.tables import nodes, recompute_queue, station_rules
from hazecast_store.tables.placements import placements_at
from hazecast_store.tables.recompute_queue import DirtyRange
from hazecast_store.tables.station_rules import StationRules


def queue_hours_under_old_rules(connection: Connection, stations: list[Station]) -> bool:
    """Queue the hours that a change of roles or of neighbours puts out of date, and tell if there are any.

    `stations` are all that there are.
    """
    neighbourhood_by_key = neighbourhoods(stations)
    recorded = station_rules.list_all(connection)
    changed = {}
    for station in stations:
        rules = StationRules(station.counts_references_only, _as_text(neighbourhood_by_key[station.key]))
        if rules != recorded.get(station.key):
            changed[station.key] = rules

    # A station without a record is new, and has no hours yet.
    outdated_keys = sorted(changed.keys() & recorded.keys())
    ranges = _times_of_sensors(
        connection,
        [key for key in outdated_keys if changed[key].references_only != recorded[key].references_only],
    )
    for key in outdated_keys:
        if changed[key].neighbours != recorded[key].neighbours:
            ranges.append(DirtyRange((), key, EARLIEST, LATEST, flags_only=True))
    recompute_queue.mark(connection, ranges)
    station_rules.save(connection, changed)
    station_rules.forget(connection, recorded.keys() - neighbourhood_by_key.keys())
    return bool(ranges)


def _times_of_sensors(connection: Connection, station_keys: Collection[int]) -> list[DirtyRange]:
    """List the times in which a sensor stood at any of some stations."""
    if not station_keys:
        return []
    placements = placements_at(connection, station_keys)
    node_by_key = nodes.by_keys(connection, {placement.node_key for placement in placements})
    return [
        DirtyRange((), placement.station_key, placement.since, placement.until or LATEST)
        for placement in placements
        if node_by_key[placement.node_key].grade == "sensor"
    ]


def _as_text(neighbourhood: Neighbourhood) -> str:
    """Write the keys like "2 5 / 7". Their order means nothing to the checks."""
    return " / ".join(" ".join(map(str, sorted(keys))) for keys in neighbourhood)
