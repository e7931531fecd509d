"""Storing what files hold. Each file is one transaction, and importing it again changes nothing."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from hazecast.blocks import Block
from hazecast.errors import HazecastError
from hazecast.places import Place
from hazecast.quantities import Values
from hazecast_ingest.files.history import ReadOptions
from hazecast_ingest.files.reading import Understanding, read_file
from hazecast_ingest.hourly import corrected
from hazecast_store import nodes, readings, stations
from hazecast_store.database import Connection
from hazecast_store.readings import StoredReading


@dataclass
class Outcome:
    stations: set[str] = field(default_factory=set)
    new_values: int = 0
    corrected_values: int = 0
    known_values: int = 0
    impossible_values: int = 0
    understood_as: list[Understanding] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


class Importer:
    """Writes one file's content through an open transaction, which holds the "network" lock."""

    def __init__(
        self, connection: Connection, source: str, now: datetime, *, simulated: bool = False
    ) -> None:
        self._connection, self._source, self._now, self._simulated = connection, source, now, simulated
        self._node_keys: dict[Place, int] = {}
        self._entry: int | None = None
        self.outcome = Outcome()

    def add_place(self, place: Place) -> stations.Station:
        station = stations.save(self._connection, place)
        self.outcome.stations.add(station.id)
        return station

    def add_block(self, block: Block, source: str) -> None:
        if block.place not in self._node_keys:
            station = self.add_place(block.place)
            self._node_keys[block.place] = nodes.import_node(
                self._connection, station, simulated=self._simulated
            )
        node_key = self._node_keys[block.place]
        span = min(block.starts), max(block.starts) + timedelta.resolution
        if readings.first_time(self._connection, node_key, *span) is None and len(set(block.starts)) == len(
            block.starts
        ):
            self.outcome.new_values += block.count_values()
        elif readings.holds_exactly(self._connection, node_key, block):
            self.outcome.known_values += block.count_values()
            return
        else:
            stored = corrected(readings.between(self._connection, node_key, *span))
            block = block.where(list(self._says_more(block, stored, source)))
        if block.starts:
            self.outcome.impossible_values += block.count_impossible()
            self._entry = self._entry or readings.record_import(self._connection, self._source, self._now)
            readings.add_block(self._connection, node_key, self._entry, block)

    def _says_more(
        self, block: Block, stored: Mapping[tuple[datetime, int], StoredReading], source: str
    ) -> Iterator[bool]:
        """For each row, whether it adds to or corrects what is stored. Earlier values stay stored too."""
        seen: dict[datetime, Values] = {}
        for line, (start, values) in zip(block.lines, block.rows(), strict=True):
            earlier = stored.get((start, block.interval_s))
            known = earlier.values if earlier else {}
            differing = values.items() - known.items()
            twin = seen.setdefault(start, values)
            if twin != values or (differing and earlier and earlier.entry == self._entry):
                raise HazecastError(
                    f"{source}, line {line}: an earlier row gives other values for {block.place.id} at the "
                    "same time. Keep one of the two, or check --timezone if the clocks changed then."
                )
            if twin is values:
                corrections = sum(quantity in known for quantity, _ in differing)
                self.outcome.known_values += len(values) - len(differing)
                self.outcome.corrected_values += corrections
                self.outcome.new_values += len(differing) - corrections
            yield twin is values and bool(differing)


def import_file(
    connection: Connection, path: Path, options: ReadOptions, city_zone: ZoneInfo, now: datetime
) -> Outcome:
    importer = Importer(connection, path.name.encode(errors="replace").decode(), now)
    outcome = importer.outcome
    for table, understood_as, places, blocks in read_file(path, options, city_zone, outcome.skipped):
        for place in places:
            importer.add_place(place)
        for block in blocks:
            importer.add_block(block, table.source.name)
        outcome.understood_as.append(understood_as)
        outcome.skipped += [f"{table.source.name}, line {line}" for line in sorted(table.note_lines)]
    if not outcome.stations:
        raise HazecastError(f"{path} has a header but no values. Check that it is the whole file.")
    return outcome
