"""Running the checks on series over stored hours, and writing the verdicts that have changed."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime

import numpy as np

from hazecast.averaging import Hour, Withheld
from hazecast.flags import SERIES_FLAGS, Flag
from hazecast.quantities import AMBIENT, POLLUTANTS, Quantity
from hazecast.times import HOUR, LATEST
from hazecast_ingest.quality.series import REACH_HOURS, Array, judge_station
from hazecast_store import hourly, marks
from hazecast_store.database import Connection
from hazecast_store.marks import Mark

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
    given = marks.in_force(connection, station_keys=known)
    window, start, end = (
        max(WINDOW_STATION_HOURS // len(known), 4 * REACH_HOURS) * HOUR,
        start - REACH,
        end + REACH,
    )
    while first := hourly.first_start(connection, start, end):
        start = min(first + window, end)
        stretch = _Stretch(connection, known, first - REACH, start + REACH, given)
        changes: dict[tuple[int, datetime], Hour] = {}
        for key in judged:
            wanted = stretch.verdicts(key, neighbours[key] if automatic else None)
            stale = [at for at in stretch.differing(key, wanted) if first <= at < start]
            for at, hour in (hourly.at(connection, key, stale) if stale else {}).items():
                changes[key, at] = _with_verdicts(hour, wanted.get(at, {}))
        hourly.add_hours(connection, changes, replace=True)


def load_pollutants(
    connection: Connection, keys: Sequence[int], start: datetime, end: datetime
) -> tuple[Array, Array]:
    """Valid values as [station, hour, pollutant], and whether each station's hour is a reference's."""
    values = np.full((len(keys), -((start - end) // HOUR), len(POLLUTANTS)), np.nan)
    is_reference = np.ones(values.shape[:2], bool)
    if rows := hourly.table(connection, keys, start, end, POLLUTANTS):
        table, order = np.array(rows, float), np.argsort(keys)
        at = order[np.searchsorted(keys, table[:, 0], sorter=order)], table[:, 1].astype(int)
        values[at], is_reference[at] = table[:, 3:], table[:, 2]
    return values, is_reference


class _Stretch:
    """The values as they were before any check, and the verdicts that stand now."""

    def __init__(
        self, connection: Connection, keys: list[int], start: datetime, end: datetime, given: list[Mark]
    ) -> None:
        self._start, self._position = start, {key: index for index, key in enumerate(keys)}
        self._values, self._is_reference = load_pollutants(connection, keys, start, end)
        self._standing: dict[int, dict[datetime, dict[Quantity, _Verdict]]] = defaultdict(dict)
        for key, at, hour in hourly.flagged(connection, keys, start, end):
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
        for (
            key,
            hours,
        ) in self._by_hand.items():  # what a person has ruled out is no evidence on anything else
            for at, own in hours.items():
                columns = [index for index, name in enumerate(POLLUTANTS) if own.get(name) == ("operator", 0)]
                self._values[self._position[key], (at - start) // HOUR, columns] = np.nan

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

    def _hours_of(self, mark: Mark) -> Iterator[datetime]:
        """Those that it touches at all."""
        first = max((mark.since - self._start) // HOUR, 0)
        last = min(-((self._start - (mark.until or LATEST)) // HOUR), self._values.shape[1])
        return (self._start + index * HOUR for index in range(first, last))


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
