"""The demo's data: a history to import, and nodes that play the rest."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from hazecast.errors import HazecastError
from hazecast.geo.station import Place
from hazecast.measurements.reading_batch import ReadingBatch
from hazecast.settings.model import Settings
from hazecast.times import DAY, HOUR, Period, hour_start
from hazecast_ingest.files.formats.archives import find_files
from hazecast_ingest.files.importer import Importer
from hazecast_ingest.files.options import ReadOptions
from hazecast_ingest.files.reader import read_file
from hazecast_ingest.hourly.recompute import refresh_hours
from hazecast_simulator.data.replay import shifted_to
from hazecast_simulator.data.synthetic_city import HourlyValuesByPlace, made_up_city
from hazecast_simulator.sensor_node import SimulatedNode, nodes_for
from hazecast_store.db.engine import Database
from hazecast_store.tables import nodes, placements

BY_RADIO = 48 * HOUR
MADE_UP_PAST, MADE_UP_FUTURE = 400 * DAY, 60 * DAY
LOW_BATTERY_V = 2.7
_SILENT = "school"


def made_up(now: datetime, zone: ZoneInfo) -> list[ReadingBatch]:
    """With an episode under way and a station fallen silent, so that every page has something to show."""
    hour = hour_start(now, zone)
    city = made_up_city(
        hour - MADE_UP_PAST, hour + MADE_UP_FUTURE, zone, stagnant=Period(hour - 3 * DAY, hour + 2 * DAY)
    )
    blocks = [ReadingBatch.from_rows(place, HOUR.seconds, hours) for place, hours in city.items()]
    blocks = [replace(block, grade="reference" if "so2" in block.columns else "sensor") for block in blocks]
    return [
        each.where([each.place.id != _SILENT or start < hour - 5 * HOUR for start in each.starts])
        for each in blocks
    ]


def replayed(path: Path, now: datetime, zone: ZoneInfo) -> list[ReadingBatch]:
    blocks: list[ReadingBatch] = []
    listed: dict[str, Place] = {}
    for file in find_files([path]):
        for content in read_file(file, ReadOptions(), zone):
            listed |= {place.id.casefold(): place for place in content.places}
            blocks += (block for chunk in content.chunks for block in chunk)
    if {block.interval_s for block in blocks} != {HOUR.seconds}:
        raise HazecastError(f"The demo replays hourly values, and {path} holds none or also finer ones.")
    located = [
        replace(block, place=listed.setdefault(block.place.id.casefold(), block.place)) for block in blocks
    ]
    return shifted_to(located, now)


def install(
    database: Database, history: list[ReadingBatch], now: datetime, settings: Settings
) -> list[SimulatedNode]:
    """Imports the older hours, and places one node at each station to send the others."""
    radio_from = hour_start(now, settings.timezone) - BY_RADIO
    city: HourlyValuesByPlace = {}
    playing = {block.place for block in history if max(block.starts) >= now}
    with database.write(lock="network") as connection:
        importer = Importer(connection, "demo", now)
        for block in history:
            has_ended = block.place not in playing  # then its node is never heard
            is_older = [has_ended or start < radio_from for start in block.starts]
            if any(is_older):
                importer.add_batches([replace(block.where(is_older), simulated=True)])
            city.setdefault(block.place, {}).update(block.where([not older for older in is_older]).rows())
        played = nodes_for(city)
        keys = nodes.register(connection, {node.address: True for node in played})
        saved, grades = importer.add_places(city), {block.place: block.grade for block in history}
        for place, node in zip(city, played, strict=True):
            placements.place(connection, keys[node.address], saved[place].key, radio_from)
            nodes.configure(connection, keys[node.address], grade=grades[place])
    refresh_hours(database, settings, now)
    return played
