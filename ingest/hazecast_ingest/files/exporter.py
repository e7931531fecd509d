"""Hourly values and raw readings as rows of a table."""

from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from zoneinfo import ZoneInfo

from hazecast.geo.station import Station
from hazecast.measurements.flags import Flag
from hazecast.measurements.quantities import AMBIENT, UNITS, Quantity
from hazecast.times import EARLIEST, HOUR, LATEST, local_text
from hazecast_ingest.hourly.import_precedence import resolve_superseded
from hazecast_ingest.hourly.load_readings import IMPORT_WINDOW, LIVE_WINDOW
from hazecast_store.db.engine import Connection
from hazecast_store.services.instruments import Instrument
from hazecast_store.tables import hourly_values, readings
from hazecast_store.tables.imports import import_of
from hazecast_store.tables.readings import StoredReading

HOURLY_HEADER = ("station", "start", "end", "quantity", "value", "unit", "flags")
RAW_HEADER = ("node", "time", "quantity", "value", "unit", "flags")


def hourly_rows(
    connection: Connection, station: Station, start: datetime, end: datetime, zone: ZoneInfo
) -> Iterator[tuple[object, ...]]:
    """An hour without a valid value has a row only if it had readings; its flags say what was wrong."""
    for at, hour in hourly_values.between(connection, [station.key], start, end)[station.key].items():
        ends = local_text(at, zone), local_text(at + HOUR, zone)
        for quantity in AMBIENT:
            if quantity in hour.values or quantity in hour.flags:
                basis = hour.basis.get(quantity) if quantity in hour.values else None
                words = (
                    hour.flags.get(quantity),
                    basis != "reference" and basis,
                    station.simulated and "simulated",
                )
                flags = " ".join(word for word in words if isinstance(word, str))
                yield station.id, *ends, quantity, hour.values.get(quantity, ""), UNITS[quantity], flags


def raw_rows(connection: Connection, instrument: Instrument, zone: ZoneInfo) -> Iterator[tuple[object, ...]]:
    node = instrument.node
    for observed_at, group in groupby(_all_readings(connection, instrument), key=lambda row: row.observed_at):
        time, rows = local_text(observed_at, zone), sorted(group, key=lambda row: import_of(row.entry))
        current = resolve_superseded(rows) if node.is_import and len(rows) > 1 else {}
        shown: dict[Quantity, tuple[float, Flag | None]] = {}
        for position, row in enumerate(rows):
            flags = instrument.flags(row)
            for quantity, value in row.values.items():
                words: list[str] = [flags[quantity]] if quantity in flags else []
                if stands := current.get((observed_at, row.interval_s)):
                    given = value, row.flags.get(quantity)
                    if shown.get(quantity) == given:  # a later file repeated it
                        continue
                    shown[quantity] = given
                    later = [each for each in rows[position:] if import_of(each.entry) > import_of(row.entry)]
                    if any(
                        (each.values[quantity], each.flags.get(quantity)) != given
                        for each in later
                        if quantity in each.values and each.flags.get(quantity) != "sentinel"
                    ):
                        words.append("superseded")
                    elif stands.flags.get(quantity) == "conflict":
                        words.append("conflict")
                yield (
                    node.address,
                    time,
                    quantity,
                    value,
                    UNITS[quantity],
                    " ".join(words + ["simulated"] * node.simulated),
                )


def _all_readings(connection: Connection, instrument: Instrument) -> Iterator[StoredReading]:
    key, end = instrument.node.key, EARLIEST
    while start := readings.first_time(connection, key, end, LATEST):
        end = start + (IMPORT_WINDOW if instrument.node.is_import else LIVE_WINDOW)
        yield from readings.between(connection, [key], start, end)
