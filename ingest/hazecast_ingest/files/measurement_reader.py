"""From a table in a layout to blocks of readings, one for each station and chunk of rows."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from pathlib import PurePath
from typing import NamedTuple
from zoneinfo import ZoneInfo

from hazecast.errors import HazecastError
from hazecast.geo.station import Place, checked_place
from hazecast.measurements.flags import Basis, Flag, Grade
from hazecast.measurements.quantities import Quantity
from hazecast.measurements.reading_batch import ReadingBatch
from hazecast_ingest.files.columns import header_names
from hazecast_ingest.files.columns.layouts import Layout
from hazecast_ingest.files.columns.number_parser import plain
from hazecast_ingest.files.columns.quantity_columns import Cells, ColumnReader, Series, pick, rows_by
from hazecast_ingest.files.columns.value_parser import Flagged
from hazecast_ingest.files.formats.csv_table import Table
from hazecast_ingest.files.options import ReadOptions
from hazecast_ingest.files.station_reader import read_degrees
from hazecast_ingest.files.timestamps.averaging_period import PeriodReader, StoredInterval
from hazecast_ingest.files.timestamps.time_column import TimeReader

CHUNK_CELLS = 600_000
_SEVERAL_STATIONS = "the file holds several stations. Leave out --station."


class CalibratedBlock(ReadingBatch):
    """A sensor's values with a calibration already in them, which must not get a second."""


class _Source(NamedTuple):
    """What one block is of."""

    station: str
    basis: Basis
    simulated: bool = False


class HistoryReader:
    def __init__(
        self, table: Table, layout: Layout, options: ReadOptions, city_zone: ZoneInfo, stored: StoredInterval
    ) -> None:
        self._table, self._layout, self._options = table, layout, options
        self._grade = options.grade or layout.grade
        self._basis: Basis = "reference" if self._grade == "reference" else "raw"
        self._columns = ColumnReader(table, layout, options.units)
        self._times = TimeReader(table, layout, options)
        self._periods = PeriodReader(table, city_zone, stored, is_raw=layout.own_flags and not layout.end)
        self._id_at = table.position(*([layout.station] if layout.station else header_names.STATION_ID_KEYS))
        self._detail_at = [
            table.position(
                *([layout.station_name] if layout.station_name else header_names.STATION_NAME_KEYS[1:])
            ),
            table.position(*header_names.LATITUDE_KEYS),
            table.position(*header_names.LONGITUDE_KEYS),
        ]
        if self._detail_at[0] == self._id_at:
            self._detail_at[0] = None
        self._only_station = (
            "" if self._id_at is not None or self._columns.stations else self._named_outside()
        )
        self._places: dict[str, Place] = {}

    def describe(self) -> tuple[str, list[str]]:
        """How it was read as a whole, and each column. Call it after the blocks."""
        read = {*self._columns.positions, *self._times.positions, self._id_at, *self._detail_at}
        unread = [each.text for at, each in enumerate(self._table.headings) if at not in read and each.key]
        how = f"the {self._layout.name} layout of {self._grade} data, with {self._times.describe()}"
        how += f" of {self._periods.describe()}"
        if unread := [*unread, *self._columns.unread_parameters]:
            how += f"; not read: {', '.join(unread[:20])}"
        headings = self._table.headings
        roles = [
            f"{each.text} as the time" for at, each in enumerate(headings) if at in self._times.positions
        ]
        roles += [] if self._id_at is None else [f"{headings[self._id_at].text} as the station"]
        return how, [*roles, *self._columns.describe()]

    def chunks(self) -> Iterator[list[ReadingBatch]]:
        rows = self._table.rows()
        while chunk := list(islice(rows, max(CHUNK_CELLS // len(self._table.headings), 2))):
            if not (chunk := self._without_summaries(chunk)):
                continue
            lines, cells = zip(*chunk, strict=True)
            blocks = (
                block.without_empty_rows()
                for stamped in self._blocks(lines, list(zip(*cells, strict=True)))
                for block in self._periods.blocks(stamped, self._times.stamp, self._times.stated)
            )
            yield [block for block in blocks if block.starts]

    def _without_summaries(self, chunk: list[tuple[int, list[str]]]) -> list[tuple[int, list[str]]]:
        """A row of means or remarks has words or nothing where its time would be."""
        at = self._times.time_at[-1]
        timeless = {text for text in {cells[at] for _, cells in chunk} if not re.search(r"\d", text)}
        if not timeless:
            return chunk
        summaries = {
            line: "a summary or a note"
            for line, cells in chunk
            if cells[at] in timeless and _is_summary(cells)
        }
        self._table.skipped |= summaries
        return [row for row in chunk if row[0] not in summaries]

    def _blocks(self, lines: Sequence[int], cells: Cells) -> Iterator[ReadingBatch]:
        ids = [self._only_station] * len(lines) if self._id_at is None else cells[self._id_at]
        parameter_at = self._table.position(self._layout.parameter) if self._layout.parameter else None
        tellers = ids if parameter_at is None else list(zip(ids, cells[parameter_at], strict=True))
        instants = self._times.instants(lines, cells, ids, tellers)
        if self._id_at is None and not (self._only_station or self._columns.stations):
            raise HazecastError(f"{self._table.source.name} names no station. Give one with --station.")
        series = list(self._columns.read(lines, cells))
        if self._columns.stations:
            by_station = defaultdict(list)
            for each in series:
                by_station[each.station].append(each)
            for station in self._columns.stations:
                place = self._place(station, lines[0], ("", "", ""))
                yield self._block(
                    place,
                    _Source(station, self._basis),
                    by_station[station] + by_station[None],
                    instants,
                    lines,
                )
            return
        sources = self._rows_by_source(ids, cells)
        shares = _shared_out(series, list(sources.values())) if len(sources) > 1 else [series]
        for (source, rows), own in zip(sources.items(), shares, strict=True):
            details = ["" if at is None else cells[at][rows[0]] for at in self._detail_at]
            place = self._place(source.station, lines[rows[0]], details)
            yield self._block(place, source, own, pick(instants, rows), pick(lines, rows))

    def _rows_by_source(self, ids: Sequence[str], cells: Cells) -> dict[_Source, list[int]]:
        if not (flags := self._columns.own_flags(cells)):
            return {_Source(station, self._basis): rows for station, rows in rows_by(ids).items()}
        found: dict[_Source, list[int]] = defaultdict(list)
        for (station, text), rows in rows_by(list(zip(ids, flags, strict=True))).items():
            words = plain(text).split()
            # In a raw export, the only reference that can be told is the stand-in for a station's imports.
            is_node = self._layout.station_pattern and not re.fullmatch("import:[^/]+", station)
            basis = "raw" if is_node or "raw" in words else self._basis
            if "calibrated" in words or (is_node and station.endswith("/calibrated")):
                basis = "calibrated"
            found[_Source(station, basis, "simulated" in words)] += rows
        return {source: sorted(rows) for source, rows in found.items()}

    def _block(
        self,
        place: Place,
        source: _Source,
        series: list[Series],
        instants: Sequence[datetime],
        lines: Sequence[int],
    ) -> ReadingBatch:
        """With the stamps in place of the starts, and no interval yet."""
        columns: dict[Quantity, list[float | None]]
        if series and all(each.rows is None for each in series):
            columns = {each.quantity: each.values for each in series}
        else:
            first_rows, columns = _side_by_side(series, instants)
            instants, lines = [instants[row] for row in first_rows], [lines[row] for row in first_rows]
        flags: list[dict[Quantity, Flag]] = []
        for quantity in {each.quantity for each in series if each.has_flagged} & columns.keys():
            flags = flags or [{} for _ in instants]
            for row, value in enumerate(columns[quantity]):
                if isinstance(value, Flagged):
                    flags[row][quantity] = value.flag
            columns[quantity] = [None if value is None else float(value) for value in columns[quantity]]
        kind = CalibratedBlock if source.basis == "calibrated" else ReadingBatch
        grade: Grade = "reference" if source.basis == "reference" else "sensor"
        return kind(place, 0, instants, columns, lines, flags, grade, source.simulated)

    def _place(self, station: str, line: int, details: Sequence[str]) -> Place:
        if station not in self._places:
            if self._options.station and any(plain(known) != plain(station) for known in self._places):
                raise self._table.error(line, _SEVERAL_STATIONS)
            pattern, titles = self._layout.station_pattern, self._table.titles
            found = pattern.fullmatch(station.strip()) if pattern else None
            name, *degrees = details
            if self._layout.title_station:
                degrees = [next(iter(titles.get(key, [])), "") for key in ("latitude", "longitude")]
            try:
                given = self._options.station or (found[1] if found else station).replace("/", "-")
                latitude, longitude = map(read_degrees, degrees)
                where = (latitude, longitude) if latitude is not None and longitude is not None else ()
                self._places[station] = checked_place(given, None if self._options.station else name, *where)
            except HazecastError as error:
                raise self._table.error(line, error) from None
        return self._places[station]

    def _named_outside(self) -> str:
        """The station of a table that has no column for it."""
        layout, source = self._layout, self._table.source.name
        names = list(dict.fromkeys(self._table.titles.get(layout.title_station or "", [])))
        if len(names) > 1:
            raise HazecastError(f"{source} has several stations side by side. Export one station to a file.")
        if layout.file_station and (found := layout.file_station.match(PurePath(source).name)):
            names = [found[1]]
        return self._options.station or next(iter(names), "")


def _is_summary(cells: Sequence[str]) -> bool:
    """Or a rule of dashes."""
    return any(header_names.SUMMARY.match(cell.strip()) for cell in cells) or not re.search(
        r"\w", "".join(cells)
    )


def _shared_out(series: list[Series], groups: list[list[int]]) -> list[list[Series]]:
    """For each group of rows its part of each series, with rows counted within the group."""
    shares: list[list[Series]] = [[] for _ in groups]
    place = {row: (group, at) for group, rows in enumerate(groups) for at, row in enumerate(rows)}
    for each in series:
        if each.rows is None:
            for share, rows in zip(shares, groups, strict=True):
                share.append(each._replace(values=[each.values[row] for row in rows]))
            continue
        parts: dict[int, dict[int, float | None]] = defaultdict(dict)
        for (group, at), value in zip(map(place.__getitem__, each.rows), each.values, strict=True):
            parts[group][at] = value
        for group, part in parts.items():
            shares[group].append(each._replace(rows=list(part), values=list(part.values())))
    return shares


def _side_by_side(
    series: list[Series], instants: Sequence[datetime]
) -> tuple[list[int], dict[Quantity, list[float | None]]]:
    """A long table's rows of one time become one row. A quantity that comes again there begins another."""
    slots: dict[tuple[datetime, int], int] = {}
    first_rows: list[int] = []
    filled: dict[Quantity, dict[int, float | None]] = defaultdict(dict)
    for each in series:
        own = filled[each.quantity]
        for row, value in zip(
            range(len(instants)) if each.rows is None else each.rows, each.values, strict=True
        ):
            twin = 0
            while (slot := slots.setdefault((instants[row], twin), len(slots))) in own and own[slot] != value:
                twin += 1
            if slot == len(first_rows):
                first_rows.append(row)
            if value is not None:
                own[slot] = value
    return first_rows, {name: list(map(own.get, range(len(slots)))) for name, own in filled.items()}
