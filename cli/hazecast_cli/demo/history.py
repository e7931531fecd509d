"""The hourly values that the demo plays: those of a made-up city, or a user's files shifted to today."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from hazecast.errors import HazecastError
from hazecast.geo.station import Place
from hazecast.measurements.flags import Grade
from hazecast.measurements.reading_batch import ReadingBatch
from hazecast.times import HOUR, hour_start
from hazecast_ingest.files.formats.archives import find_files
from hazecast_ingest.files.options import ReadOptions
from hazecast_ingest.files.reader import read_file
from hazecast_simulator.data.mixed_city import mixed_city
from hazecast_simulator.data.replay import shifted_to


def made_up_history(now: datetime, zone: ZoneInfo) -> list[ReadingBatch]:
    """Make up the past and future hours of a city with reference stations and cheap sensors."""
    batches = []
    for place, hours in mixed_city(hour_start(now, zone), zone).items():
        batch = ReadingBatch.from_rows(place, HOUR.seconds, hours)
        # In the made-up city only the reference stations measure SO2.
        grade: Grade = "reference" if "so2" in batch.columns else "sensor"
        batches.append(replace(batch, grade=grade))
    return batches


def replayed_history(path: Path, now: datetime, zone: ZoneInfo) -> list[ReadingBatch]:
    """Read the hourly files at a path, and shift them by whole days so that they run through the present."""
    batches: list[ReadingBatch] = []
    places_by_id: dict[str, Place] = {}
    for file in find_files([path]):
        for content in read_file(file, ReadOptions(), zone):
            places_by_id.update((place.id.casefold(), place) for place in content.places)
            for chunk in content.chunks:
                batches.extend(chunk)
    if {batch.interval_s for batch in batches} != {HOUR.seconds}:
        raise HazecastError(f"The demo replays hourly values, and {path} holds none or also finer ones.")

    # All batches of a station get the same place, which has coordinates if a station list gave them.
    located_batches = []
    for batch in batches:
        place = places_by_id.setdefault(batch.place.id.casefold(), batch.place)
        located_batches.append(replace(batch, place=place))
    return shifted_to(located_batches, now)
