"""Reports of radio nodes for tests of ingest, around one morning."""

from datetime import datetime

from hazecast.times import DAY, HOUR
from tests.support.data import NODE, at, deliver, exported, report

START = at("2026-06-01T10:00")
WITNESS_NODE = "0013A20041000077"
OTHER_NODE = "0013A20041000002"


def quarters(start, *pm25_values, **fields):
    """Make one report for each value, a quarter of an hour apart."""
    return [
        report(start + index * HOUR / 4, {"pm25": value}, **fields) for index, value in enumerate(pm25_values)
    ]


def payload_report(moment, payload, **fields):
    """Make a report whose payload the gateway could not decode."""
    return {
        "id": f"{moment.timestamp()}",
        "node": NODE,
        "observed_at": moment.isoformat(),
        "error": "unset",
        "payload": payload.hex(),
    } | fields


def watch_placed_node(hazecast, folder):
    """Place NODE at the station "east". Return a function that lists each hour's time, quantity and value."""
    hazecast("station", "add", "east")
    hazecast("node", "place", NODE, "east", "--since", "2026-01-01")
    return lambda: [
        (_clock(row), row["quantity"], _value_or_flags(row)) for row in exported(hazecast, folder)
    ]


def watch_two_stations(hazecast, folder):
    """Add the stations "east" and "west". Return a function that lists hours by station, time and value."""
    hazecast("station", "add", "east")
    hazecast("station", "add", "west")
    return lambda: [(row["station"], _clock(row), _value_or_flags(row)) for row in exported(hazecast, folder)]


def _clock(row):
    return f"{datetime.fromisoformat(row['start']):%H:%M}"


def _value_or_flags(row):
    return row["value"] or row["flags"]


def let_days_pass(database, start, days):
    """Let a node that stands at no station report once a day, since readings age only by later readings."""
    moments = [start + day * DAY for day in range(1, days + 1)]
    deliver(database, [report(moment, {"pm25": 1}, node=WITNESS_NODE) for moment in moments])
