"""Hourly values and raw readings as rows of CSV."""

from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from zoneinfo import ZoneInfo

from hazecast.quantities import AMBIENT, UNITS, is_possible
from hazecast.times import DAY, HOUR, LATEST, local_text
from hazecast_store import hourly, nodes, readings
from hazecast_store.database import Connection
from hazecast_store.readings import StoredReading
from hazecast_store.stations import Station

HOURLY_HEADER = ("station", "start", "end", "quantity", "value", "unit", "flags")
RAW_HEADER = ("node", "time", "quantity", "value", "unit", "flags")
# How much of one node's readings is in memory at a time.
WINDOW = 60 * DAY


def hourly_rows(
    connection: Connection, station: Station, start: datetime, end: datetime, zone: ZoneInfo
) -> Iterator[tuple[object, ...]]:
    """An hour without a valid value has a row only if it had readings; its flags say what was wrong."""
    label = "simulated" if station.simulated else ""
    for hour in hourly.between(connection, station.key, start, end):
        ends = local_text(hour.start, zone), local_text(hour.start + HOUR, zone)
        for quantity in AMBIENT:
            if quantity in hour.values:
                yield station.id, *ends, quantity, hour.values[quantity], UNITS[quantity], label
            elif quantity in hour.flags:
                yield (
                    station.id,
                    *ends,
                    quantity,
                    "",
                    UNITS[quantity],
                    f"{hour.flags[quantity]} {label}".strip(),
                )


def raw_rows(connection: Connection, node: nodes.Node, zone: ZoneInfo) -> Iterator[tuple[object, ...]]:
    for observed_at, group in groupby(_all_readings(connection, node), key=lambda row: row.observed_at):
        time, rows = local_text(observed_at, zone), list(group)
        for position, row in enumerate(rows, 1):
            corrections = rows[position:] if node.is_import else []
            for quantity, value in row.values.items():
                flags = [] if is_possible(quantity, value) else ["out_of_range"]
                if corrections and any(quantity in later.values for later in corrections):
                    flags.append("superseded")
                if node.simulated:
                    flags.append("simulated")
                yield node.address, time, quantity, value, UNITS[quantity], " ".join(flags)


def _all_readings(connection: Connection, node: nodes.Node) -> Iterator[StoredReading]:
    start = node.first_observed_at
    while start is not None:
        yield from readings.between(connection, node.key, start, start + WINDOW)
        start = readings.first_time(connection, node.key, start + WINDOW, LATEST)
