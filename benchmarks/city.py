"""A simulated city of 1,000 stations on TimescaleDB, each with one node, and a load of reports for it."""

import json
import math
import random
import time
from collections import Counter, deque
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime
from pathlib import Path

import psycopg

from hazecast.geo.station import Place
from hazecast.protocol.topics import split_topic, topic
from hazecast.runtime.mqtt_client import MqttClient
from hazecast.settings.broker_address import BrokerAddress
from hazecast.settings.model import Settings
from hazecast.times import DAY, EARLIEST, HOUR, hour_start, utc_now
from hazecast_gateway.uplink.in_flight import BATCH_REPORTS, MAX_BATCHES, RESEND_AFTER_S
from hazecast_store.connect import open_database
from hazecast_store.services import stations
from hazecast_store.tables import nodes, placements

STATIONS, GATEWAYS = 1_000, 10
TYPICAL = {
    "pm25": 60, "pm10": 90, "so2": 10, "no2": 45, "co": 1.1, "o3": 55,
    "temperature": 12, "humidity": 50, "pressure": 1010, "wind_speed": 3,
}  # fmt: skip


def address_of(index: int) -> str:
    return f"0013A200{index:08X}"


def this_hour() -> datetime:
    return hour_start(utc_now(), Settings().timezone)


def query(url: str, statement: str, *parameters: object) -> list[tuple]:
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, parameters or None)
        return cursor.fetchall() if cursor.description else []


def found(url: str, home: Path, count: int = STATIONS) -> None:
    """Station s0 has the first node, and so on, on a grid of about a kilometre."""
    with closing(open_database(Settings(home=home, database_url=url))) as database, database.write() as db:
        keys = nodes.register(db, {address_of(index): True for index in range(count)})
        for index in range(count):
            place = Place(f"s{index}", None, 39.7 + index // 32 / 100, 116 + index % 32 / 80)
            station = stations.save_all(db, [place]).stations[place]
            placements.place(db, keys[address_of(index)], station.key, EARLIEST)
    query(url, "DELETE FROM touched")


def add_past(url: str, first_day: int, end_day: int, readings: bool = True) -> None:
    """Hourly values for these days before now, and a raw reading for every fourth hour, written directly."""
    wave = "1 + 0.3 * sin(extract(epoch FROM t)::float8 / 90000) + 0.1 * random()"
    cells = ", ".join(f"{value} * {'w' if name != 'pressure' else 1}" for name, value in TYPICAL.items())
    span = this_hour() - end_day * DAY, this_hour() - first_day * DAY - HOUR
    tables = {"hourly (station_key, start": ("stations", "", 1)}
    tables |= (
        {"readings (node_key, observed_at, entry, interval_s": ("nodes", "0, 60, ", 4)} if readings else {}
    )
    for target, (source, fixed, every_hours) in tables.items():
        rows = f"SELECT key, t, {wave} AS w FROM generate_series(%s, %s, '{every_hours} h') t, {source}"
        query(
            url,
            f"INSERT INTO {target}, {', '.join(TYPICAL)}) SELECT key, t, "
            f"{fixed}{cells} FROM ({rows}) AS rows",
            *span,
        )
    query(url, "VACUUM ANALYZE")


def values_at(moment: datetime, generator: random.Random) -> dict[str, float]:
    factor = 1 + 0.3 * math.sin(moment.timestamp() / 90_000) + 0.1 * generator.random()
    return {name: round(value * (factor if name != "pressure" else 1), 2) for name, value in TYPICAL.items()}


def reports_for(start: datetime, minutes: int, count: int = STATIONS) -> list[dict]:
    """One a minute from each node, in order of time."""
    generator = random.Random(0)
    return [
        {
            "id": f"{at.timestamp():.0f}-{index}",
            "node": address_of(index),
            "observed_at": at.isoformat(),
            "interval_s": 60,
            "sequence": minute,
            "values": values_at(at, generator),
            "simulated": True,
        }
        for minute, at in enumerate(start + minute * HOUR / 60 for minute in range(minutes))
        for index in range(count)
    ]


def deliver(port: int, reports: Sequence[dict], midway=lambda: None) -> float:
    """As gateways would, with their window and their resending. Returns the seconds to the last receipt."""
    waiting: dict[str, deque] = {f"g{number}": deque() for number in range(GATEWAYS)}
    for number, batches in enumerate(waiting.values()):
        own = reports[number::GATEWAYS]
        for first in range(0, len(own), BATCH_REPORTS):
            batches.append((own[first]["id"], json.dumps({"reports": own[first : first + BATCH_REPORTS]})))
    sent: dict[str, dict] = {name: {} for name in waiting}
    progress = Counter(all=sum(map(len, waiting.values())))
    with MqttClient(BrokerAddress("127.0.0.1", port), [topic("+", "receipts")]) as link:
        while not link.ready:
            time.sleep(0.05)
        start_s = time.monotonic()
        while progress["done"] < progress["all"]:
            for name, batches in waiting.items():
                while batches and len(sent[name]) < MAX_BATCHES:
                    first_id, payload = batches.popleft()
                    sent[name][first_id] = -math.inf, payload
                for first_id, (sent_s, payload) in sent[name].items():
                    if time.monotonic() - sent_s > RESEND_AFTER_S:
                        sent[name][first_id] = time.monotonic(), payload
                        link.publish(topic(name, "reports"), payload)
            for message in link.receive(0.2):
                ids = json.loads(message.payload)["ids"]
                if ids and sent[split_topic(message.topic).gateway_id].pop(ids[0], None):
                    progress["done"] += 1
                    if progress["done"] == progress["all"] // 2:
                        midway()
            if time.monotonic() - start_s > 600:
                raise TimeoutError(f"only {progress['done']} of {progress['all']} batches got a receipt")
        return time.monotonic() - start_s
