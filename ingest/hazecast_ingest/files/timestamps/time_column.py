"""The stamp of each row of a table, as an instant in UTC."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime, time, timedelta
from functools import lru_cache, partial
from operator import add
from zoneinfo import ZoneInfo

from hazecast.times import HOUR, MINUTE
from hazecast_ingest.files.columns.layouts import Layout
from hazecast_ingest.files.columns.quantity_columns import Cells, pick, rows_by
from hazecast_ingest.files.formats.csv_table import Table, key_of
from hazecast_ingest.files.options import ReadOptions
from hazecast_ingest.files.timestamps import parser
from hazecast_ingest.files.timestamps.averaging_period import INSTANTS_UP_TO, SURELY_DAILY_ROWS, daily_error
from hazecast_ingest.files.timestamps.localize import Localizer
from hazecast_ingest.files.timestamps.sampling_interval import is_daily, usual_interval
from hazecast_ingest.files.timestamps.time_ranges import span_lengths, span_start


class TimeReader:
    def __init__(self, table: Table, layout: Layout, options: ReadOptions) -> None:
        self._table, self._layout = table, layout
        self._zone = options.timezone or layout.timezone
        self.time_at = [at for key in layout.time if (at := table.position(key)) is not None]
        self._end_at = table.position(layout.end) if layout.end else None
        self._stamps, self._last_stamps = (
            parser.StampReader(table, self.time_at[at], options.date_order or layout.date_order, self._zone)
            for at in (0, -1)
        )
        self._zoners: dict[ZoneInfo | None, Localizer] = {}
        self._has_spans = self._has_hours = False
        self.stamp = "start" if layout.end else options.stamp or layout.stamp
        # The length of the periods, if the rows last read state one.
        self.stated: timedelta | None = None

    @property
    def positions(self) -> set[int | None]:
        return {*self.time_at, self._end_at}

    def describe(self) -> str:
        zones = ", ".join(str(zone or "their own offsets") for zone in self._zoners)
        standard = " (standard time)" if self._layout.standard_time else ""
        return f"stamps in {zones}{standard} at the {self.stamp or 'start'}"

    def instants(
        self, lines: Sequence[int], cells: Cells, stations: Sequence[str], series: Sequence[object]
    ) -> list[datetime]:
        """`series` tells apart the rows that share a time, for the hour that comes twice."""
        read = partial(self._table.read_column, lines)
        *date, last = (cells[position] for position in self.time_at)
        read_stamp = lru_cache(None)(self._stamps.read)
        if (self._has_spans or not self._zoners) and (lengths := span_lengths(dict.fromkeys(last))):
            self._has_spans, self.stamp, last = True, "start", list(map(span_start, last))
            self._state(Counter(lengths), lines[0])
        if len(date) == 3:
            walls = list(map(add, read(parser.read_day, *date), read(parser.read_hour, last)))
        elif date:
            on_day = partial(parser.on_day, read_stamp=self._last_stamps.read)
            walls = read(lambda day, time: on_day(read_stamp(day), time), date[0], last)
        else:
            walls = read(read_stamp, last)
            if not self._zoners and not any(map(parser.has_time, last, walls)):
                raise daily_error(self._table, lines[0])
        if self._end_at is not None:
            self._state(self._lengths(lines, walls, cells[self._end_at], read_stamp), lines[0])
        if self.stated and self.stated <= INSTANTS_UP_TO and _are_close(walls):
            self.stated = None
        # Before the zone is asked for, since no option makes hours of days.
        if self.stated is None:
            self._refuse_days(lines, walls, stations)
        zones = {self._zone_of(station) for station in set(stations)}
        if len(zones) > 1:
            raise self._table.error(lines[0], "its stations are in several zones. Import a file for each.")
        zone = zones.pop()
        zoner = self._zoners.setdefault(zone, Localizer(zone, standard_time=self._layout.standard_time))
        return self._rounded(zoner.steady_instants(walls) or read(zoner.instant, walls, series))

    def _lengths(
        self,
        lines: Sequence[int],
        walls: Sequence[datetime],
        ends: Sequence[str],
        read_stamp: Callable[[str], datetime],
    ) -> Counter[timedelta]:
        return Counter(
            end - wall if end.tzinfo and wall.tzinfo else end.replace(tzinfo=None) - wall.replace(tzinfo=None)
            for wall, end in zip(walls, self._table.read_column(lines, read_stamp, ends), strict=True)
        )

    def _state(self, lengths: Counter[timedelta], line: int) -> None:
        """Periods of several lengths state none, and are told by their steps."""
        usual, count = lengths.most_common(1)[0]
        if max(lengths) >= 23 * HOUR:
            raise daily_error(self._table, line)
        if usual > HOUR:
            raise self._table.error(line, "its periods are longer than an hour. Export hourly values.")
        # Some write 00:59 for the end of the hour from 00:00, and a change of the clocks spoils a row or two.
        minutes = -(-usual // MINUTE)
        is_stated = minutes > 0 and count >= 0.99 * lengths.total()
        self.stated = (minutes + (minutes % 5 == 4)) * MINUTE if is_stated else None

    def _refuse_days(self, lines: Sequence[int], walls: Sequence[datetime], stations: Sequence[str]) -> None:
        """Beside stations with hours, one whose few rows are a day apart has only lost the other hours."""
        daily = []
        for rows in rows_by(stations).values():
            own = {wall.replace(tzinfo=None) for wall in set(pick(walls, rows[:500]))}
            if is_daily(own):
                daily.append((lines[rows[0]], own))
            elif len(own) > 1:
                self._has_hours = True
        if not self._has_hours and (daily or is_daily(wall.replace(tzinfo=None) for wall in walls)):
            raise daily_error(self._table, daily[0][0] if daily else lines[0])
        for line, own in daily:
            if len(own) >= SURELY_DAILY_ROWS or all(wall.time() == time() for wall in own):
                why = "this station has daily values, which cannot be stored as hours. Remove its rows."
                raise self._table.error(line, why)

    def _rounded(self, instants: list[datetime]) -> list[datetime]:
        """00:59:59 is the end of an hour, or 01:00 as a spreadsheet has filled it down."""
        if self.stamp == "end" and all(each.minute % 15 == 14 and not each.second for each in instants):
            return [each + MINUTE for each in instants]
        marks = {(each.minute % 5, each.second) for each in instants}
        if (4, 59) not in marks or not marks <= {(0, 0), (4, 59)}:
            return instants
        return [each.replace(microsecond=0) + timedelta(seconds=bool(each.second)) for each in instants]

    def _zone_of(self, station: str) -> ZoneInfo | None:
        known = (zone for zone, names in self._layout.station_timezones.items() if key_of(station) in names)
        return self._zone or next(known, None)


def _are_close(walls: Sequence[datetime]) -> bool:
    """Each of such samples stands for the time until the next, however briefly it was taken."""
    return (usual_interval(wall.replace(tzinfo=None) for wall in walls) or HOUR) <= INSTANTS_UP_TO
