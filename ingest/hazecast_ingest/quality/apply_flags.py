"""Running the checks on series over stored hours, and writing the verdicts that have changed."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from hazecast.measurements.flags import REACH_HOURS, SERIES_FLAGS, Flag
from hazecast.measurements.hourly_mean import Hour, Withheld
from hazecast.measurements.quantities import AMBIENT, POLLUTANTS, Quantity
from hazecast.times import HOUR, LATEST
from hazecast_ingest.quality.checks import Array, judge_station
from hazecast_store.db.engine import Connection
from hazecast_store.tables import hourly_values, manual_flags
from hazecast_store.tables.manual_flags import ManualFlag

REACH = REACH_HOURS * HOUR
# Stations times hours in memory at a time.
WINDOW_STATION_HOURS = 200_000

# A flag, and if it invalidates the value, after how many hours it was known.
_Verdict = tuple[Flag, int | None]


def review(
    connection: Connection,
    changed: Collection[int],
    start: datetime,
    end: datetime,
    neighbours: Mapping[int, Sequence[int]],
    *,
    automatic: bool,
) -> None:
    """For stations whose hours from `start` to `end` have changed, and those that compare with them."""
    judged = sorted(
        {*changed, *(key for key, near in neighbours.items() if not set(near).isdisjoint(changed))}
    )
    known = sorted({*judged, *(each for key in judged for each in neighbours[key])})
    given = manual_flags.in_force(connection, station_keys=known)
    window = max(WINDOW_STATION_HOURS // len(known), 4 * REACH_HOURS) * HOUR
    if end - start > REACH:  # a mark or a calibration may reach far beyond the data
        end = min(end, (hourly_values.newest_start(connection) or start) + HOUR)
    start, end = start - REACH, end + REACH
    while first := hourly_values.first_start(connection, start, end):
        start = min(first + window, end)
        stretch = _Stretch(connection, known, first - REACH, start + REACH, given)
        changes: dict[tuple[int, datetime], Hour] = {}
        for key in filter(stretch.has_hours, judged):
            wanted = stretch.verdicts(key, neighbours[key] if automatic else None)
            stale = [at for at in stretch.differing(key, wanted) if first <= at < start]
            for at, hour in hourly_values.at(connection, key, stale).items():
                changes[key, at] = _with_verdicts(hour, wanted.get(at, {}))
        hourly_values.add_hours(connection, changes, replace=True)


class Pollutants(NamedTuple):
    # [station, hour, pollutant], NaN where none is valid.
    values: Array
    # [station, hour, pollutant]
    is_reference: Array
    # [station, hour]
    is_stored: Array


def load_pollutants(
    connection: Connection, keys: Sequence[int], start: datetime, end: datetime
) -> Pollutants:
    values = np.full((len(keys), -((start - end) // HOUR), len(POLLUTANTS)), np.nan)
    is_reference, is_stored = np.ones(values.shape, bool), np.zeros(values.shape[:2], bool)
    if rows := hourly_values.table(connection, keys, start, end, POLLUTANTS):
        table, order = np.array(rows, float), np.argsort(keys)
        at = order[np.searchsorted(keys, table[:, 0], sorter=order)], table[:, 1].astype(int)
        values[at], is_stored[at] = table[:, 3:], True
        is_reference[at] = table[:, 2:3].astype(np.uint8) >> np.arange(len(POLLUTANTS), dtype=np.uint8) & 1
    return Pollutants(values, is_reference, is_stored)


class _Stretch:
    """The values as they were before any check, and the verdicts that stand now."""

    def __init__(
        self, connection: Connection, keys: list[int], start: datetime, end: datetime, given: list[ManualFlag]
    ) -> None:
        self._start, self._position = start, {key: index for index, key in enumerate(keys)}
        self._values, self._is_reference, self._is_stored = load_pollutants(connection, keys, start, end)
        self._standing: dict[int, dict[datetime, dict[Quantity, _Verdict]]] = defaultdict(dict)
        for key, at, hour in hourly_values.flagged(connection, keys, start, end):
            self._standing[key][at] = own = _series_verdicts(hour)
            for name in own.keys() & hour.withheld.keys() & set(POLLUTANTS):
                self._values[self._position[key], (at - start) // HOUR, AMBIENT.index(name)] = hour.withheld[
                    name
                ].value
        self._by_hand: dict[int, dict[datetime, dict[Quantity, _Verdict]]] = defaultdict(
            lambda: defaultdict(dict)
        )
        for mark in given:
            for at in self._hours_of(mark):
                verdict: _Verdict = ("operator", 0) if mark.kind == "invalid" else ("cleared", None)
                self._by_hand[mark.station_key or 0][at] |= dict.fromkeys(
                    [mark.quantity] if mark.quantity else AMBIENT, verdict
                )
        # What a person has ruled out is no evidence on anything else.
        for key, hours in self._by_hand.items():
            for at, own in hours.items():
                columns = [index for index, name in enumerate(POLLUTANTS) if own.get(name) == ("operator", 0)]
                self._values[self._position[key], (at - start) // HOUR, columns] = np.nan

    def has_hours(self, key: int) -> bool:
        return bool(self._is_stored[self._position[key]].any())

    def verdicts(
        self, key: int, neighbours: Sequence[int] | None
    ) -> dict[datetime, dict[Quantity, _Verdict]]:
        """Without a list of neighbours, only people's."""
        wanted: dict[datetime, dict[Quantity, _Verdict]] = defaultdict(dict)
        if neighbours is not None:
            row, others = self._position[key], self._values[[self._position[each] for each in neighbours]]
            found = judge_station(self._values[row], self._is_reference[row], others)
            for at in map(tuple, np.argwhere(found.flag).tolist()):
                later = int(found.known_after_hours[at]) if found.invalid[at] else None
                wanted[self._start + at[0] * HOUR][POLLUTANTS[at[1]]] = (
                    SERIES_FLAGS[found.flag[at] - 1],
                    later,
                )
        for moment, own in self._by_hand[key].items():
            wanted[moment] |= own
        return wanted

    def differing(self, key: int, wanted: Mapping[datetime, dict[Quantity, _Verdict]]) -> Iterator[datetime]:
        standing = self._standing[key]
        return (at for at in standing.keys() | wanted.keys() if standing.get(at, {}) != wanted.get(at, {}))

    def _hours_of(self, mark: ManualFlag) -> Iterator[datetime]:
        """The stored ones that it touches at all."""
        first = max((mark.since - self._start) // HOUR, 0)
        last = max(-((self._start - (mark.until or LATEST)) // HOUR), 0)
        stored = np.flatnonzero(self._is_stored[self._position[mark.station_key or 0], first:last])
        return (self._start + (first + index) * HOUR for index in stored.tolist())


def _series_verdicts(hour: Hour) -> dict[Quantity, _Verdict]:
    return {
        name: (flag, hour.withheld[name].known_after_hours if name in hour.withheld else None)
        for name, flag in hour.flags.items()
        if flag in SERIES_FLAGS or flag == "cleared"
    }


def _with_verdicts(hour: Hour, verdicts: Mapping[Quantity, _Verdict]) -> Hour:
    for name in _series_verdicts(hour):
        del hour.flags[name]
        if name in hour.withheld:
            hour.values[name] = hour.withheld.pop(name).value
    for name, (flag, later_hours) in verdicts.items():
        if flag == "cleared" and name in hour.withheld and hour.flags[name] != "maintenance":
            hour.values[name] = hour.withheld.pop(name).value
        if name in hour.values:
            hour.flags[name] = flag
            if later_hours is not None:
                hour.withheld[name] = Withheld(hour.values.pop(name), later_hours)
    return hour
