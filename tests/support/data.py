"""Ways to put data into a test's database, and to read it back."""

import csv
import gzip
import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from hazecast.blocks import Block
from hazecast.places import Place
from hazecast.times import HOUR
from hazecast_ingest.hourly import refresh_hours
from hazecast_ingest.importer import Importer
from hazecast_ingest.inbox import Inbox
from hazecast_ingest.worker import store_inbox

BEIJING = ZoneInfo("Asia/Shanghai")
NODE = "0013A20041AEB54E"
CLEAN_AIR = {"pm25": 10.0, "pm10": 20.0, "so2": 5.0, "no2": 10.0, "co": 0.5, "o3": 40.0}


def at(text):
    """In Beijing time, unless it has an offset."""
    moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or BEIJING).astimezone(UTC)


def steady(start, hours, values):
    return {start + index * HOUR: values for index in range(hours)}


def store_hours(database, city, *, simulated=False):
    """`city` has hourly values by station id or place."""
    with database.write(lock="network") as connection:
        importer = Importer(connection, "test", at("2026-01-01"), simulated=simulated)
        for place, hours in city.items():
            importer.add_block(
                Block.from_rows(place if isinstance(place, Place) else Place(place), 3600, hours), "test"
            )
    refresh_hours(database, BEIJING)


def report(observed_at, values, *, node=NODE, interval_s=900, **more):
    identity = {
        "id": f"{node}-{observed_at.timestamp()}",
        "node": node,
        "observed_at": observed_at.isoformat(),
    }
    return identity | {"interval_s": interval_s, "values": values} | more


def deliver(database, reports, *, zone=BEIJING):
    inbox = Inbox(at("2026-06-01"))
    inbox.take("hazecast/v1/roof/reports", json.dumps({"reports": reports}).encode())
    store_inbox(database, inbox)
    refresh_hours(database, zone)
    return inbox


def read_csv(path):
    with (gzip.open if path.suffix == ".gz" else open)(
        path, "rt", encoding="utf-8-sig", newline=""
    ) as stream:
        return list(csv.DictReader(stream))


def exported(hazecast, folder, *options):
    hazecast("export", "--out", folder / "exported.csv", *options)
    return read_csv(folder / "exported.csv")
