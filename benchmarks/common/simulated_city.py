"""A simulated city on TimescaleDB with one node at each station, and the reports of those nodes."""

import math
import random
from contextlib import closing
from datetime import timedelta

from hazecast.geo.station import Place
from hazecast.settings.definitions import Settings
from hazecast.times import DAY, EARLIEST, HOUR, hour_start, utc_now
from hazecast_store.connect import open_database
from hazecast_store.services import stations
from hazecast_store.tables import nodes, placements

from .postgres import query

STATIONS = 1_000
REPORT_INTERVAL_S = 60
TYPICAL_VALUES = {
    "pm25": 60, "pm10": 90, "so2": 10, "no2": 45, "co": 1.1, "o3": 55,
    "temperature": 12, "humidity": 50, "pressure": 1010, "wind_speed": 3,
}  # fmt: skip
_STATIONS_IN_A_ROW = 32
# All values but the pressure follow a slow wave with some noise, so that no quality check finds them stuck.
# `values_at` has the same formula.
_WAVE_SQL = "1 + 0.3 * sin(extract(epoch FROM moment)::float8 / 90000) + 0.1 * random()"


def address_of(index):
    """Return the radio address of the node at the station `s{index}`."""
    return f"0013A200{index:08X}"


def this_hour():
    """Return the start of the present hour."""
    return hour_start(utc_now(), Settings().timezone)


def create_stations(url, home, count):
    """Add the stations s0, s1 and so on, on a grid of about a kilometre, and place a node at each."""
    settings = Settings(home=home, database_url=url)
    with closing(open_database(settings)) as database, database.write() as connection:
        node_keys = nodes.register(connection, {address_of(index): True for index in range(count)})
        for index in range(count):
            row, column = divmod(index, _STATIONS_IN_A_ROW)
            place = Place(f"s{index}", latitude=39.7 + row / 100, longitude=116 + column / 80)
            station = stations.save_all(connection, [place]).stations[place]
            placements.place(connection, node_keys[address_of(index)], station.key, EARLIEST)
    # A placement queues the node's whole past for recomputing, which would remove what `add_past` writes.
    query(url, "DELETE FROM touched")


def add_past(url, *, from_days_ago, until_days_ago=0, with_readings=True):
    """Write hourly values for past days, and a raw reading for every fourth hour, directly in SQL."""
    first_hour = this_hour() - from_days_ago * DAY
    last_hour = this_hour() - until_days_ago * DAY - HOUR
    columns = ", ".join(TYPICAL_VALUES)
    values = ", ".join(
        f"{value} * {1 if name == 'pressure' else 'wave'}" for name, value in TYPICAL_VALUES.items()
    )
    waves = f"SELECT key, moment, {_WAVE_SQL} AS wave FROM generate_series(%s, %s, %s) moment"
    insert_hours = f"""
        INSERT INTO hourly (station_key, start, {columns})
        SELECT key, moment, {values} FROM ({waves}, stations) AS waves"""
    insert_readings = f"""
        INSERT INTO readings (node_key, observed_at, entry, interval_s, {columns})
        SELECT key, moment, 0, {REPORT_INTERVAL_S}, {values} FROM ({waves}, nodes) AS waves"""

    query(url, insert_hours, first_hour, last_hour, HOUR)
    if with_readings:
        query(url, insert_readings, first_hour, last_hour, 4 * HOUR)
    query(url, "VACUUM ANALYZE")


def values_at(moment, generator):
    """Make the values of one report."""
    wave = 1 + 0.3 * math.sin(moment.timestamp() / 90_000) + 0.1 * generator.random()
    values = {name: round(value * wave, 2) for name, value in TYPICAL_VALUES.items()}
    values["pressure"] = TYPICAL_VALUES["pressure"]
    return values


def make_reports(start, *, minutes, node_count):
    """Make one report a minute for each node, in order of time, in the JSON form that gateways send."""
    generator = random.Random(0)
    reports = []
    for minute in range(minutes):
        observed_at = start + timedelta(minutes=minute)
        for index in range(node_count):
            report = {
                "id": f"{observed_at.timestamp():.0f}-{index}",
                "node": address_of(index),
                "observed_at": observed_at.isoformat(),
                "interval_s": REPORT_INTERVAL_S,
                "sequence": minute,
                "values": values_at(observed_at, generator),
                "simulated": True,
            }
            reports.append(report)
    return reports
