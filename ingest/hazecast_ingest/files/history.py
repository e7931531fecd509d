"""From a table in a known layout to readings in Hazecast's units and in UTC."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache, partial
from itertools import islice
from operator import add
from typing import TypeVar
from zoneinfo import ZoneInfo

from hazecast.blocks import Block
from hazecast.errors import HazecastError
from hazecast.places import Place, checked_place
from hazecast.quantities import Quantity
from hazecast.times import DAY, HOUR, hour_start
from hazecast_ingest.files import stamps
from hazecast_ingest.files.layouts import Layout, Stamp
from hazecast_ingest.files.measures import measure
from hazecast_ingest.files.numbers import NumberReader, plain
from hazecast_ingest.files.periods import Zoner, usual_interval
from hazecast_ingest.files.table import DEFAULT_ENCODING, Table

CHUNK_CELLS = 200_000
_DAILY = "there is one row a day, and daily values cannot be stored as hours. Export hourly values instead."
_SEVERAL_STATIONS = "the file holds several stations. Leave out --station."

_T = TypeVar("_T")


@dataclass(frozen=True)
class ReadOptions:
    """What the user says about a file. None leaves it to the layout."""

    timezone: ZoneInfo | None = None
    stamp: Stamp | None = None
    station: str | None = None
    date_order: stamps.DateOrder | None = None
    encoding: str = DEFAULT_ENCODING


class HistoryReader:
    def __init__(self, table: Table, layout: Layout, options: ReadOptions, city_zone: ZoneInfo) -> None:
        self._table, self._layout, self._options, self._city_zone = table, layout, options, city_zone
        self.zone = options.timezone or ZoneInfo(layout.timezone)
        self.stamp = options.stamp or layout.stamp
        positions = {
            position: name
            for key, name in layout.columns.items()
            if (position := table.position(key)) is not None
        }
        by_station = self._station_positions()
        numbers = NumberReader(table, [*positions, *by_station.values()])
        self._shared = [
            measure(table, numbers, at, name, layout.units.get(name)) for at, name in positions.items()
        ]
        self._own = {
            place: measure(table, numbers, position, layout.station_columns[1])
            for place, position in by_station.items()
            if layout.station_columns
        }
        if not (self._own if layout.station_columns else self._shared):
            raise table.error(table.header_line, f"no column holds a quantity of the {layout.name} layout.")
        self._time_positions = [at for key in layout.time if (at := table.position(key)) is not None]
        self._stamps = stamps.StampReader(table, self._time_positions[0], options.date_order)
        self._zoner = Zoner(self.zone)
        self._id_at, self._name_at = (
            table.position(key) if key else None for key in (layout.station, layout.station_name)
        )
        if self._id_at is None and not (self._own or options.station):
            raise HazecastError(f"{table.source.name} names no station. Give one with --station.")
        self._ids: set[str] = set()
        self._intervals: dict[Place, timedelta | None] = {}

    def describe_columns(self) -> dict[str, Quantity]:
        columns = (*self._own.values(), *self._shared)
        return {self._table.headings[column.position].text: column.quantity for column in columns}

    def unread_columns(self) -> list[str]:
        read = {
            *(each.position for each in (*self._own.values(), *self._shared)),
            *self._time_positions,
            self._id_at,
            self._name_at,
        }
        return [
            heading.text for at, heading in enumerate(self._table.headings) if at not in read and heading.key
        ]

    def blocks(self) -> Iterator[Block]:
        rows = self._table.rows()
        while chunk := list(islice(rows, max(CHUNK_CELLS // len(self._table.headings), 2))):
            lines, cells = zip(*chunk, strict=True)
            for block in self._blocks(lines, list(zip(*cells, strict=True))):
                if (filled := block.without_empty_rows()).starts:
                    yield filled

    def _blocks(self, lines: Sequence[int], cells: Sequence[Sequence[str]]) -> Iterator[Block]:
        read = partial(self._table.read_column, lines)
        ids, names = (("",) * len(lines) if at is None else cells[at] for at in (self._id_at, self._name_at))
        instants = self._instants(lines, cells, ids)
        shared = {each.quantity: read(each.read, cells[each.position]) for each in self._shared}
        for place, own in self._own.items():
            columns = {own.quantity: read(own.read, cells[own.position])} | shared
            yield self._block(place, instants, columns, lines)
        if self._own:
            return
        rows_by_station = defaultdict(list)
        for row, station in enumerate(zip(ids, names, strict=True)):
            rows_by_station[station].append(row)
        for (station_id, name), rows in rows_by_station.items():
            [place] = self._table.read_column([lines[rows[0]]], self._place, [station_id], [name])
            columns = {quantity: list(_pick(values, rows)) for quantity, values in shared.items()}
            yield self._block(place, _pick(instants, rows), columns, _pick(lines, rows))

    def _instants(
        self, lines: Sequence[int], cells: Sequence[Sequence[str]], ids: Sequence[str]
    ) -> list[datetime]:
        read = partial(self._table.read_column, lines)
        *date, last = (cells[position] for position in self._time_positions)
        if date:
            walls = list(map(add, read(stamps.read_day, *date), read(stamps.read_hour, last)))
        else:
            walls = read(lru_cache(None)(self._stamps.read), last)
            if not self._intervals and not any(
                ":" in cell or wall.hour for cell, wall in zip(last, walls, strict=True)
            ):
                raise self._table.error(lines[0], _DAILY)
        return self._zoner.steady_instants(walls) or read(self._zoner.instant, walls, ids)

    def _block(
        self,
        place: Place,
        instants: Sequence[datetime],
        columns: Mapping[Quantity, Sequence[float | None]],
        lines: Sequence[int],
    ) -> Block:
        """Each station has its own interval: a file may hold hours for one and quarters for another."""
        interval = self._intervals[place] = self._intervals.get(place) or usual_interval(instants)
        if interval == DAY:
            raise self._table.error(lines[0], _DAILY)
        interval = interval or min(filter(None, self._intervals.values()), default=HOUR)
        hour = hour_start(instants[0], self._city_zone)
        for line, instant in zip(lines, instants, strict=True):
            if (instant - hour).seconds % interval.seconds:
                raise self._table.error(
                    line,
                    f"its period of {interval.seconds} s is out of step with the hours of {self._city_zone}. "
                    "Set timezone to the city's zone, or give the file's with --timezone.",
                )
        starts = [instant - interval for instant in instants] if self.stamp == "end" else instants
        return Block(place, interval.seconds, starts, columns, lines)

    def _place(self, station_id: str, name: str) -> Place:
        if not self._options.station:
            return checked_place(station_id, name)
        self._ids.add(plain(station_id))
        if len(self._ids) > 1:
            raise HazecastError(_SEVERAL_STATIONS)
        return checked_place(self._options.station)

    def _station_positions(self) -> dict[Place, int]:
        if self._layout.station_columns is None:
            return {}
        prefix = self._layout.station_columns[0]
        found = {
            heading.label[len(prefix) :]: position
            for position, heading in enumerate(self._table.headings)
            if heading.key.startswith(prefix[:-1])
            and heading.label[len(prefix) - 1 : len(prefix)] in tuple("_ -")
        }
        if self._options.station and len(found) > 1:
            raise self._table.error(self._table.header_line, _SEVERAL_STATIONS)
        return {checked_place(self._options.station or name): position for name, position in found.items()}


def _pick(column: Sequence[_T], rows: list[int]) -> Sequence[_T]:
    return column if len(rows) == len(column) else [column[row] for row in rows]
