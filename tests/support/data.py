"""Ways to put data into a test's database, and to read it back."""

import csv
import gzip
import json
from dataclasses import replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from hazecast.geo.station import Place
from hazecast.measurements.reading_batch import ReadingBatch
from hazecast.runtime.mqtt_inbox import IncomingMessage
from hazecast.settings.definitions import Settings
from hazecast.times import HOUR, LATEST
from hazecast_ingest.files.importer import Importer
from hazecast_ingest.hourly.recompute import refresh_hours
from hazecast_ingest.mqtt.parse import Inbox
from hazecast_ingest.mqtt.writer import store_inbox

BEIJING = ZoneInfo("Asia/Shanghai")
NODE = "0013A20041AEB54E"
CLEAN_AIR = {"pm25": 10.0, "pm10": 20.0, "so2": 5.0, "no2": 10.0, "co": 0.5, "o3": 40.0}


def at(text):
    """Parse a time, which is in Beijing's zone unless it has an offset, and return it in UTC."""
    moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or BEIJING).astimezone(UTC)


def steady(start, hours, values):
    """Make so many hours that all have the same values, by their starts."""
    return {start + index * HOUR: values for index in range(hours)}


def store_hours(database, city, *, simulated=False, checked=False, grade="reference"):
    """Import hourly values, which `city` has by station id or by place.

    The quality checks run only if `checked`, since they would flag steady values as stuck.
    """
    with database.write(lock="network") as connection:
        importer = Importer(connection, "test", at("2026-01-01"))
        for station, hours in city.items():
            place = station if isinstance(station, Place) else Place(station)
            batch = ReadingBatch.from_rows(place, HOUR.seconds, hours)
            importer.add_batches([replace(batch, simulated=simulated, grade=grade)])
    refresh_hours(database, Settings(quality_checks=checked), LATEST)


def report(observed_at, values, *, node=NODE, interval_s=900, **more):
    """Make a node's report in the JSON form that a gateway sends."""
    identity = {
        "id": f"{node}-{observed_at.timestamp()}",
        "node": node,
        "observed_at": observed_at.isoformat(),
    }
    return identity | {"interval_s": interval_s, "values": values} | more


def deliver(database, reports, *, zone=BEIJING, now=None):
    """Store reports as if a gateway had sent them, derive their hours, and return ingest's inbox."""
    inbox = tell(database, "reports", {"reports": reports}, now or at("2026-06-01"))
    refresh_hours(database, Settings(timezone=zone), LATEST)
    return inbox


def tell(database, channel, message, now, *, gateway="roof", retained=False):
    """Let ingest store one MQTT message from a gateway, without a broker, and return its inbox."""
    inbox = Inbox(now)
    inbox.take(
        IncomingMessage(f"hazecast/v1/{gateway}/{channel}", json.dumps(message).encode(), now, retained)
    )
    store_inbox(database, inbox)
    return inbox


def listed(hazecast, *command):
    """Run a command with --json, and return what it prints, parsed."""
    return json.loads(hazecast(*command, "--json").out)


def read_csv(path):
    """Read the rows of a CSV file, which may be compressed, as dictionaries."""
    open_file = gzip.open if path.suffix == ".gz" else open
    with open_file(path, "rt", encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def exported(hazecast, folder, *options):
    """Run `hazecast export` into a folder, and return the rows."""
    hazecast("export", "--out", folder / "exported.csv", *options)
    return read_csv(folder / "exported.csv")
