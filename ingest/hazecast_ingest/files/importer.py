"""Storing what files hold. Each file is one transaction, and importing it again changes nothing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from hazecast.errors import HazecastError
from hazecast.geo.station import Place, Station
from hazecast.identifiers import folded
from hazecast.measurements.flags import Flags, Grade
from hazecast.measurements.quantities import POLLUTANTS, Quantity, Values
from hazecast.measurements.reading_batch import ReadingBatch
from hazecast.times import HOUR
from hazecast_ingest.files.measurement_reader import CalibratedBlock
from hazecast_ingest.files.options import ReadOptions
from hazecast_ingest.files.reader import read_file
from hazecast_ingest.hourly.import_precedence import resolve_superseded
from hazecast_store.db.engine import Connection
from hazecast_store.services import stations
from hazecast_store.tables import imports, nodes, readings, recompute_queue

# More rows than this that contradict others, and more than this share, mean that a column was not understood.
MAX_CONFLICTS, MAX_CONFLICT_SHARE = 20, 0.2


@dataclass
class Outcome:
    stations: set[str] = field(default_factory=set)
    # Of values: "new", "corrected", "already stored" and "flagged".
    counts: Counter[str] = field(default_factory=Counter)
    conflict_lines: list[int] = field(default_factory=list)
    # For each table: how it was read as a whole, and each column.
    understood_as: list[tuple[str, list[str]]] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    changed_places: bool = False
    key: int | None = None

    @property
    def changed_values(self) -> int:
        return self.counts["new"] + self.counts["corrected"]


class _Kind(NamedTuple):
    """What decides the node that holds a block."""

    place: Place
    grade: Grade
    simulated: bool
    is_calibrated: bool


class Importer:
    """Writes one file's content through an open transaction, which holds the "network" lock.

    Values that are stored already are stored again, so that undoing the earlier import leaves this one whole.
    The caller rolls back an import that changes nothing.
    """

    def __init__(self, connection: Connection, source: str, now: datetime) -> None:
        self._connection, self._source, self._now = connection, source, now
        self._node_keys: dict[_Kind, int] = {}
        self._earlier_nodes: dict[str, int] | None = None
        self._rows = 0
        self.outcome = Outcome()

    def add_places(self, places: Iterable[Place]) -> dict[Place, Station]:
        saved, changed = stations.save_all(self._connection, list(places))
        self.outcome.stations |= {station.id for station in saved.values()}
        self.outcome.changed_places |= changed
        return saved

    def add_blocks(self, blocks: Sequence[ReadingBatch]) -> None:
        if not blocks:
            return
        connection, outcome = self._connection, self.outcome
        key = outcome.key = outcome.key or imports.begin(connection, self._source, self._now)
        self._add_nodes(blocks)
        first, last = min(min(each.starts) for each in blocks), max(max(each.starts) for each in blocks)
        node_keys = [self._node_keys[_kind(block)] for block in blocks]
        occupied = readings.nodes_with_any(connection, set(node_keys), first, last + timedelta.resolution)
        plain: list[readings.ImportedBatch] = []
        for node_key, block in zip(node_keys, blocks, strict=True):
            self._rows += len(block.starts)
            stored = []
            if node_key in occupied:
                readings.add_imported(connection, plain)
                plain, stored = [], self._stored_at(node_key, block)
            if stored or len(set(block.starts)) < len(block.starts):
                block, entries = self._beside_stored(stored, block, key)
                readings.add_imported(connection, [readings.ImportedBatch(node_key, entries, block)])
            else:
                outcome.counts["new"] += block.count_values()
                plain.append(readings.ImportedBatch(node_key, [key] * len(block.starts), block))
            outcome.counts["flagged"] += block.count_flagged()
            occupied.add(node_key)
        readings.add_imported(connection, plain)
        recompute_queue.mark(
            connection, [recompute_queue.DirtyRange(set(node_keys), None, first, last + timedelta.resolution)]
        )
        imports.finish(connection, key, outcome.changed_values)
        if len(outcome.conflict_lines) > max(MAX_CONFLICTS, MAX_CONFLICT_SHARE * self._rows):
            raise HazecastError(
                f"{self._source}, line {outcome.conflict_lines[0]} and "
                f"{len(outcome.conflict_lines) - 1} more give other "
                "values for a time that an earlier row has. "
                "If the file holds several stations, head their column 'station'."
            )

    def stored_interval(self, block: ReadingBatch, quantity: Quantity, hour: datetime) -> timedelta | None:
        """Of the last earlier import that gave the block's station this quantity in the hour."""
        if self._earlier_nodes is None:
            known = nodes.list_all(self._connection)
            self._earlier_nodes = {folded(node.address): node.key for node in known if node.is_import}
        address = nodes.import_address(block.place.id, block.grade)
        if (node_key := self._earlier_nodes.get(folded(address))) is None:
            return None
        found = [
            (imports.import_of(row.entry), row.interval_s)
            for row in readings.between(self._connection, [node_key], hour, hour + HOUR)
            if quantity in row.values and imports.import_of(row.entry) != self.outcome.key
        ]
        return timedelta(seconds=max(found)[1]) if found else None

    def _add_nodes(self, blocks: Sequence[ReadingBatch]) -> None:
        connection, keys = self._connection, self._node_keys
        if unseen := [kind for kind in dict.fromkeys(map(_kind, blocks)) if kind not in keys]:
            saved = self.add_places(kind.place for kind in unseen)
            plain = [kind for kind in unseen if not kind.is_calibrated]
            wanted = [(saved[kind.place], kind.grade, kind.simulated) for kind in plain]
            keys |= dict(zip(plain, nodes.import_nodes(connection, wanted), strict=True))
            for kind in (kind for kind in unseen if kind.is_calibrated):
                keys[kind] = imports.calibrated_node(connection, saved[kind.place], simulated=kind.simulated)
        for block in blocks:
            if isinstance(block, CalibratedBlock):
                names = [name for name in POLLUTANTS if name in block.columns]
                imports.mark_calibrated(connection, keys[_kind(block)], names, self._now)

    def _stored_at(self, node_key: int, block: ReadingBatch) -> list[readings.StoredReading]:
        """Each chunk of an unsorted file spans all the others, so its times are looked up one by one."""
        first, last = min(block.starts), max(block.starts)
        if (last - first).total_seconds() > 2 * len(block.starts) * block.interval_s:
            return list(readings.at_times(self._connection, node_key, set(block.starts)))
        return list(readings.between(self._connection, [node_key], first, last + timedelta.resolution))

    def _beside_stored(
        self, stored: Sequence[readings.StoredReading], block: ReadingBatch, key: int
    ) -> tuple[ReadingBatch, list[int]]:
        """The rows that this file has not given yet, with their entries."""
        earlier = resolve_superseded(row for row in stored if imports.import_of(row.entry) != key)
        given: dict[datetime, list[tuple[Values, Flags]]] = defaultdict(list)
        for row in stored:
            if imports.import_of(row.entry) == key:
                given[row.observed_at].append((row.values, row.flags))
        # A conflict stands as its mean, so its own values are looked up as they were stored.
        disputed = {start for (start, _), row in earlier.items() if "conflict" in row.flags.values()}
        conflicting = {
            (row.observed_at, *item)
            for row in stored
            if row.observed_at in disputed
            for item in row.values.items()
        }
        repeated = Counter(block.starts)
        keep, entries, counts = [], [], self.outcome.counts
        for line, (start, values), flags in zip(
            block.lines, block.rows(), block.flags or [{}] * len(block.lines), strict=True
        ):
            twins = given[start]
            fresh = [item for item in values.items() if not any(item in twin.items() for twin, _ in twins)]
            keep.append(bool(fresh))
            if not fresh:
                continue
            if any(
                name in twin and name not in flags and name not in marks
                for name, _ in fresh
                for twin, marks in twins
            ):
                self.outcome.conflict_lines.append(line)
            entries.append(key + len(twins) * imports.TWIN_STEP)
            twins.append((values, flags))
            known = earlier.get((start, block.interval_s))
            for name, value in fresh:
                if known is None or name not in known.values:
                    counts["new"] += 1
                else:
                    is_same = (known.values[name], known.flags.get(name)) == (value, flags.get(name))
                    is_same |= flags.get(name) == "sentinel" or (
                        (start, name, value) in conflicting and repeated[start] > 1
                    )
                    counts["already stored" if is_same else "corrected"] += 1
        return block.where(keep), entries


def _kind(block: ReadingBatch) -> _Kind:
    return _Kind(block.place, block.grade, block.simulated, isinstance(block, CalibratedBlock))


def import_file(
    connection: Connection,
    path: Path,
    options: ReadOptions,
    city_zone: ZoneInfo,
    now: datetime,
    progress: Callable[[int], None] = lambda _: None,
) -> Outcome:
    """`progress` is told how many values have been read."""
    importer = Importer(connection, path.name.encode(errors="replace").decode(), now)
    outcome = importer.outcome
    contents = read_file(path, options, city_zone, outcome.skipped, importer.stored_interval)
    for table, places, chunks, describe in contents:
        importer.add_places(places)
        for blocks in chunks:
            importer.add_blocks(blocks)
            progress(outcome.changed_values + outcome.counts["already stored"])
        outcome.understood_as.append(describe())
        lines_by_reason = defaultdict(list)
        for line, reason in sorted(table.skipped.items()):
            lines_by_reason[reason].append(line)
        outcome.skipped += [
            f"{table.source.name}, {listed_lines(lines)}: {why}" for why, lines in lines_by_reason.items()
        ]
    if not outcome.stations:
        raise HazecastError(
            f"{path} has a header but no values that Hazecast knows. Check that it is the whole file."
        )
    return outcome


def listed_lines(lines: Sequence[int], shown: int = 10) -> str:
    more = f" and {len(lines) - shown:,} more" if len(lines) > shown else ""
    return f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:shown]))}{more}"
