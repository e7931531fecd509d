"""From a block of stamped rows to blocks of periods, each block with one interval."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import compress
from typing import TypeAlias
from zoneinfo import ZoneInfo

from hazecast.errors import HazecastError
from hazecast.measurements.quantities import Quantity
from hazecast.measurements.reading_batch import ReadingBatch
from hazecast.times import HOUR, hour_start
from hazecast_ingest.files.columns.layouts import Stamp
from hazecast_ingest.files.formats.csv_table import Table
from hazecast_ingest.files.timestamps import sampling_interval

# Samples this close together are instants, and which end they mark moves no hour by much.
INSTANTS_UP_TO = timedelta(minutes=5)
# So many values a day apart are no accident of a gappy series.
SURELY_DAILY_ROWS = 5
# A shorter period may cross an hour's end, and counts for the hour in which it starts.
_IN_STEP_FROM = timedelta(minutes=30)
_ZONE_STEP = timedelta(minutes=15)

# The interval of what earlier imports gave for a block's place and a quantity, in the hour from a time.
StoredInterval: TypeAlias = Callable[[ReadingBatch, Quantity, datetime], timedelta | None]


class DailyValuesError(HazecastError):
    """The table is sound, but holds days."""


def daily_error(table: Table, line: int) -> DailyValuesError:
    why = "there is one row a day, and daily values cannot be stored as hours. Export hourly values instead."
    return DailyValuesError(str(table.error(line, why)))


class PeriodReader:
    def __init__(self, table: Table, city_zone: ZoneInfo, stored: StoredInterval, *, is_raw: bool) -> None:
        """`is_raw` is for readings as nodes sent them, which keep to no hour."""
        self._table, self._city_zone, self._stored, self._is_raw = table, city_zone, stored, is_raw
        self._last: dict[tuple[str, Quantity], timedelta] = {}
        self._seen: set[timedelta] = set()

    def describe(self) -> str:
        return f"periods of {', '.join(str(each.seconds) for each in sorted(self._seen or [HOUR])[:5])} s"

    def blocks(
        self, stamped: ReadingBatch, stamp: Stamp | None, stated: timedelta | None
    ) -> Iterator[ReadingBatch]:
        """The starts of `stamped` are the file's stamps."""
        if not (stamped.starts and stamped.columns):
            return
        origin = hour_start(stamped.starts[0], self._city_zone)
        if not stated:
            self._refuse_daily_columns(stamped)
        if stated or _is_hourly(stamped.starts):
            self._last |= {(stamped.place.id, name): stated or HOUR for name in stamped.columns}
            yield self._periods(stamped, stated or HOUR, stamp, origin)
            return
        # An hour-ending stamp counts for the hour before it.
        origin_s = origin.timestamp() + 0.5 * (stamp == "end")
        hours = [int((each.timestamp() - origin_s) // HOUR.seconds) for each in stamped.starts]
        parts: dict[timedelta, dict[Quantity, list[float | None]]] = defaultdict(dict)
        for name, cells in stamped.columns.items():
            rows = [row for row, cell in enumerate(cells) if cell is not None]
            found = self._intervals(stamped, name, rows, hours, origin) if rows else []
            for interval in set(found):
                parts[interval][name] = [None] * len(cells)
            for row, interval in zip(rows, found, strict=True):
                parts[interval][name][row] = cells[row]
        for interval, columns in parts.items():
            flags = [
                {
                    name: flag
                    for name, flag in own.items()
                    if name in columns and columns[name][row] is not None
                }
                for row, own in enumerate(stamped.flags)
            ]
            part = replace(stamped, columns=columns, flags=flags).without_empty_rows()
            yield self._periods(part, interval, stamp, origin)

    def _intervals(
        self,
        stamped: ReadingBatch,
        name: Quantity,
        rows: Sequence[int],
        hours: Sequence[int],
        origin: datetime,
    ) -> list[timedelta]:
        """Of the rows in which the quantity has a value."""
        times, own_hours = [stamped.starts[row] for row in rows], [hours[row] for row in rows]
        edges = (
            origin + hour * HOUR for hour in (*sorted({min(own_hours), max(own_hours)}), min(own_hours) - 1)
        )
        known = self._last.get((stamped.place.id, name)) or next(
            filter(None, (self._stored(stamped, name, start) for start in edges)), None
        )
        if found := sampling_interval.by_runs(times, own_hours):
            if known and any(each != known and sampling_interval.is_near(each, known) for each in set(found)):
                found = [known if sampling_interval.is_near(each, known) else each for each in found]
        else:
            inferred = sampling_interval.own_pace(times) or sampling_interval.usual_interval(stamped.starts)
            interval = sampling_interval.reconciled(times, inferred, known) if known else inferred
            found = [interval or min(self._seen, default=HOUR)] * len(times)
        if len(stamped.starts) > 1 or known:  # a lone row tells nothing of those that follow
            self._last[stamped.place.id, name] = found[-1]
        return found

    def _periods(
        self, block: ReadingBatch, interval: timedelta, stamp: Stamp | None, origin: datetime
    ) -> ReadingBatch:
        self._seen.add(interval)
        if stamp is None and interval > INSTANTS_UP_TO:
            raise HazecastError(
                f"{self._table.source.name} does not say which end of each period its stamps mark. Add "
                "--stamp end if 01:00 stands for the hour from 00:00, as in China's official data, "
                "or else --stamp start."
            )
        if interval >= _IN_STEP_FROM and not (self._is_raw and block.grade == "sensor"):
            self._refuse_out_of_step(block, interval, origin)
        starts = [each - interval for each in block.starts] if stamp == "end" else block.starts
        return replace(block, starts=starts, interval_s=interval.seconds)

    def _refuse_out_of_step(self, block: ReadingBatch, interval: timedelta, origin: datetime) -> None:
        lags_s = [(each - origin).seconds % interval.seconds for each in block.starts]
        # A sensor reports when it is ready. Only a steady lag of whole quarters speaks of a wrong zone.
        is_free = len(set(lags_s)) > 1 or lags_s[0] % _ZONE_STEP.seconds
        if not (block.grade == "sensor" and is_free) and (line := next(compress(block.lines, lags_s), None)):
            raise self._table.error(
                line,
                f"its period of {interval.seconds} s is out of step with the hours of {self._city_zone}. "
                "Set timezone (or HAZECAST_TIMEZONE) to the city's zone, or give the file's with --timezone. "
                "For samples that a sensor took at its own pace, add --grade sensor.",
            )

    def _refuse_daily_columns(self, stamped: ReadingBatch) -> None:
        for name, cells in stamped.columns.items():
            if SURELY_DAILY_ROWS <= len(cells) - cells.count(None) <= len(cells) / 10:
                own = stamped.where([cell is not None for cell in cells])
                if sampling_interval.is_daily(own.starts):
                    raise self._table.error(
                        own.lines[0],
                        f"{name} has one value a day at {own.place.id}, and daily values cannot be stored as "
                        "hours. Remove them from the file.",
                    )


def _is_hourly(times: Sequence[datetime]) -> bool:
    """Nearly every block, and much faster to tell than by its runs."""
    if len({(each.minute, each.second) for each in times}) > 1:
        return False
    return sampling_interval.steps_of(times[:500]).count(HOUR) >= sampling_interval.RUN_STEPS
