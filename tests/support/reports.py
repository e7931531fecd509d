"""Reports of radio nodes for tests of ingest, around one morning."""

from hazecast.times import HOUR
from tests.support.data import NODE, at, report

START = at("2026-06-01T10:00")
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
