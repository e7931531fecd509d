"""Comparing what the store holds with what the nodes sent and the files said."""

import math
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from statistics import fmean

from common.postgres import query
from hazecast.times import EARLIEST, HOUR, LATEST, Period
from hazecast_store.db.engine import Database
from hazecast_store.services import nodes, samples
from hazecast_store.services.instruments import load_instruments

from . import imports
from .nodes import SAMPLES_PER_HOUR, values_of

MIN_SAMPLES_PER_HOUR = 45
# Hourly values are rounded.
TOLERANCE = 1e-4


@dataclass
class Tally:
    """What the comparison has found."""

    sent: int = 0
    # These are the rows that a second gateway brought, and that do not count.
    copies: int = 0
    lost: int = 0
    # A reading that no node sent counts here too.
    counted_twice: int = 0
    hours: int = 0
    wrong_hours: int = 0
    # Each of these describes a wrong hour.
    examples: list[str] = field(default_factory=list)

    @property
    def is_clean(self):
        return self.lost == 0 and self.counted_twice == 0 and self.wrong_hours == 0

    def __str__(self):
        return (
            f"{self.sent:,} sent, {self.lost} lost, {self.counted_twice} counted twice, "
            f"{self.copies:,} copies left out; {self.hours:,} hours, {self.wrong_hours} wrong"
        )


def compare(url, fleet, file_imports):
    """Compare the readings and hours of every node, and the hours of every imported station."""
    tally = Tally()
    for node in fleet.nodes:
        _compare_node(url, fleet, node, tally)
    expected = {}
    for hour_number in range(imports.HOURS_PER_FILE):
        expected[file_imports.start + hour_number * HOUR] = (imports.pm25_of(hour_number), None)
    for station_id in file_imports.station_ids():
        _compare_hours(url, station_id, expected, tally)
    return tally


def notices_damage(url, fleet):
    """Lose one reading, double another and change an hour, and tell whether the comparison sees all three."""
    node = fleet.nodes[0]
    of_node = "node_key = (SELECT key FROM nodes WHERE address = %s)"
    query(url, f"DELETE FROM readings WHERE {of_node} AND sequence = 0", node.address)
    query(
        url,
        "INSERT INTO readings (node_key, observed_at, entry, interval_s, sequence, gateway_id, pm25, "
        "precipitation) SELECT node_key, observed_at, 0, interval_s, sequence, gateway_id, pm25, "
        f"precipitation FROM readings WHERE {of_node} AND sequence = 1",
        node.address,
    )
    query(url, "UPDATE hourly SET precipitation = precipitation + 0.1 WHERE start = %s", fleet.start)
    tally = Tally()
    _compare_node(url, fleet, node, tally)
    return (tally.lost, tally.counted_twice, tally.wrong_hours) == (1, 1, 1)


def _compare_node(url, fleet, node, tally):
    sent_values = [values_of(node.number, sequence) for sequence in range(fleet.samples_per_node)]
    sent = Counter(_content(sequence, values) for sequence, values in enumerate(sent_values))
    counted = Counter(_content(row.sequence, row.values) for row in _readings_that_count(url, node.address))
    statement = "SELECT count(*) FROM readings JOIN nodes ON key = node_key WHERE address = %s"
    [(row_count,)] = query(url, statement, node.address)
    tally.sent += sent.total()
    tally.lost += (sent - counted).total()
    tally.counted_twice += (counted - sent).total()
    tally.copies += row_count - counted.total()
    _compare_hours(url, f"s{node.number}", _expected_hours(fleet.start, sent_values), tally)


def _content(sequence, values):
    return sequence, values.get("pm25"), values.get("precipitation")


def _readings_that_count(url, address):
    """Read a node's readings as the export and the hourly values do."""
    with closing(Database(url)) as database, database.read() as connection:
        key = nodes.get(connection, address).key
        instruments = load_instruments(connection, [key])
        return dict(samples.between(connection, instruments, Period(EARLIEST, LATEST))).get(key, [])


def _expected_hours(start, sent_values):
    """Return the mean of PM2.5 and the sum of rain, by the start of each hour."""
    expected = {}
    for hour_number, first in enumerate(range(0, len(sent_values), SAMPLES_PER_HOUR)):
        of_hour = sent_values[first : first + SAMPLES_PER_HOUR]
        pm25 = rain = None
        if len(of_hour) >= MIN_SAMPLES_PER_HOUR:
            pm25 = fmean(values["pm25"] for values in of_hour)
            rain = math.fsum(values["precipitation"] for values in of_hour)
        expected[start + hour_number * HOUR] = (pm25, rain)
    return expected


def _compare_hours(url, station_id, expected, tally):
    statement = (
        "SELECT start, pm25, precipitation FROM hourly JOIN stations ON key = station_key WHERE id = %s"
    )
    stored = {start: values for start, *values in query(url, statement, station_id)}
    tally.hours += len(expected)
    for start in sorted(expected.keys() | stored.keys()):
        if start in expected and start in stored and all(map(_is_same, expected[start], stored[start])):
            continue
        tally.wrong_hours += 1
        tally.examples.append(f"{station_id} at {start}: {stored.get(start)}, not {expected.get(start)}")


def _is_same(expected, stored):
    if expected is None or stored is None:
        return expected is stored
    return abs(expected - stored) < TOLERANCE
