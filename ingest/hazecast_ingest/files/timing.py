"""The period of each row of a table: its start in UTC, and its length."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import lru_cache, partial
from operator import add
from zoneinfo import ZoneInfo

from hazecast.errors import HazecastError
from hazecast.times import DAY, HOUR, hour_start
from hazecast_ingest.files import stamps
from hazecast_ingest.files.columns import Cells
from hazecast_ingest.files.layouts import Layout
from hazecast_ingest.files.options import ReadOptions
from hazecast_ingest.files.periods import Zoner, usual_interval
from hazecast_ingest.files.table import Table, key_of

DAILY = "there is one row a day, and daily values cannot be stored as hours. Export hourly values instead."
# Samples this close together are instants, and which end they mark moves no hour by much.
INSTANTS_UP_TO = timedelta(minutes=5)
# A shorter period may cross an hour's end, and counts for the hour in which it starts.
_IN_STEP_FROM = timedelta(minutes=30)


class TimeReader:
    def __init__(self, table: Table, layout: Layout, options: ReadOptions, city_zone: ZoneInfo) -> None:
        self._table, self._layout, self._city_zone = table, layout, city_zone
        self._zone = options.timezone or layout.timezone
        self._stamp = options.stamp or layout.stamp
        self._time_at = [at for key in layout.time if (at := table.position(key)) is not None]
        self._end_at = table.position(layout.end) if layout.end else None
        self._stamps = stamps.StampReader(
            table, self._time_at[0], options.date_order or layout.date_order, self._zone
        )
        self._zoners: dict[ZoneInfo | None, Zoner] = {}
        self._stated: timedelta | None = None
        self._intervals: dict[str, timedelta | None] = {}

    @property
    def positions(self) -> set[int | None]:
        return {*self._time_at, self._end_at}

    def describe(self) -> str:
        zones = ", ".join(str(zone or "their own offsets") for zone in self._zoners)
        lengths = sorted({each.seconds for each in self._intervals.values() if each}) or [HOUR.seconds]
        standard = " (standard time)" if self._layout.standard_time else ""
        return (
            f"stamps in {zones}{standard} at the {self._stamp or 'start'} of "
            f"periods of {', '.join(map(str, lengths[:5]))} s"
        )

    def instants(
        self, lines: Sequence[int], cells: Cells, stations: Sequence[str], series: Sequence[object]
    ) -> list[datetime]:
        """`series` tells apart the rows that share a time, for the hour that comes twice."""
        read = partial(self._table.read_column, lines)
        *date, last = (cells[position] for position in self._time_at)
        read_stamp = lru_cache(None)(self._stamps.read)
        if len(date) == 3:
            walls = list(map(add, read(stamps.read_day, *date), read(stamps.read_hour, last)))
        elif date:
            walls = read(lambda day, time: stamps.on_day(read_stamp(day), time), date[0], last)
        else:
            walls = read(read_stamp, last)
            if not self._zoners and not any(
                ":" in cell or wall.hour for cell, wall in zip(last, walls, strict=True)
            ):
                raise self._table.error(lines[0], DAILY)
        if self._end_at is not None and self._stated is None:
            ends = read(read_stamp, cells[self._end_at][:100])
            lengths = Counter(
                end.replace(tzinfo=None) - wall.replace(tzinfo=None)
                for wall, end in zip(walls, ends, strict=False)
            )
            # Some write 00:59 for the end of the hour from 00:00.
            if (usual := lengths.most_common(1)[0][0]) > INSTANTS_UP_TO:
                self._stated = -(-usual // INSTANTS_UP_TO) * INSTANTS_UP_TO
        # Before the zone is asked for, since no option makes hours of days.
        if (
            not self._zoners
            and (self._stated or usual_interval(wall.replace(tzinfo=None) for wall in walls) or HOUR) >= DAY
        ):
            raise self._table.error(lines[0], DAILY)
        zones = {self._zone_of(station) for station in set(stations)}
        if len(zones) > 1:
            raise self._table.error(lines[0], "its stations are in several zones. Import a file for each.")
        zone = zones.pop()
        zoner = self._zoners.setdefault(zone, Zoner(zone, standard_time=self._layout.standard_time))
        return zoner.steady_instants(walls) or read(zoner.instant, walls, series)

    def periods(
        self, station: str, instants: Sequence[datetime], lines: Sequence[int]
    ) -> tuple[Sequence[datetime], int]:
        """Their starts, and their length in seconds.

        A file may hold hours for one station and quarters for another.
        """
        interval = self._intervals[station] = (
            self._intervals.get(station) or self._stated or usual_interval(instants)
        )
        if interval and interval > HOUR:
            raise self._table.error(
                lines[0],
                DAILY if interval >= DAY else "its periods are longer than an hour. Export hourly values.",
            )
        interval = interval or min(filter(None, self._intervals.values()), default=HOUR)
        if self._stamp is None and interval > INSTANTS_UP_TO:
            raise HazecastError(
                f"{self._table.source.name} does not say which end of each period its stamps mark. "
                "Add --stamp end "
                "if 01:00 stands for the hour from 00:00, as in China's official data, or else --stamp start."
            )
        hour = hour_start(instants[0], self._city_zone)
        if interval >= _IN_STEP_FROM:
            for line, instant in zip(lines, instants, strict=True):
                if (instant - hour).seconds % interval.seconds:
                    raise self._table.error(
                        line,
                        f"its period of {interval.seconds} s is out of step with "
                        f"the hours of {self._city_zone}. "
                        "Set timezone (or HAZECAST_TIMEZONE) to the city's zone, "
                        "or give the file's with --timezone.",
                    )
        return [each - interval for each in instants] if self._stamp == "end" else instants, interval.seconds

    def _zone_of(self, station: str) -> ZoneInfo | None:
        known = (zone for zone, names in self._layout.station_timezones.items() if key_of(station) in names)
        return self._zone or next(known, None)
