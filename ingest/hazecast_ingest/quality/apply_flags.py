"""Bringing the series flags of stored hours up to date.

The checks in `checks` and the flags that people set decide which flags each hour should have. Only the hours
whose stored flags differ from those are written.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple, TypeAlias

import numpy as np

from hazecast.measurements.flags import REACH_HOURS, SERIES_FLAGS, Flag
from hazecast.measurements.hourly_mean import Hour, Withheld
from hazecast.measurements.quantities import AMBIENT, POLLUTANTS, Quantity
from hazecast.times import HOUR, LATEST, Period
from hazecast_ingest.quality.checks import judge_station
from hazecast_store.db.engine import Connection
from hazecast_store.tables import hourly_arrays, hourly_values, manual_flags
from hazecast_store.tables.manual_flags import ManualFlag

REACH = REACH_HOURS * HOUR
# A window holds about this many hours of all its stations together in memory.
WINDOW_STATION_HOURS = 200_000
# Each window also loads REACH to either side, so a much shorter one would mostly repeat work.
_MIN_WINDOW_HOURS = 4 * REACH_HOURS


class _Verdict(NamedTuple):
    """What a check or a person says of one hourly value."""

    flag: Flag
    # The value is invalid, which was known after this many later hours. With None, the value still counts.
    invalid_after_hours: int | None


_SET_INVALID = _Verdict("operator", invalid_after_hours=0)
_SET_VALID = _Verdict("cleared", invalid_after_hours=None)

# These are the verdicts on one station, by the start of the hour and the quantity.
_StationVerdicts: TypeAlias = dict[datetime, dict[Quantity, _Verdict]]


def update_series_flags(
    connection: Connection,
    changed_keys: Collection[int],
    changed_period: Period,
    neighbours: Mapping[int, Sequence[int]],
    *,
    automatic: bool,
) -> None:
    """Update the flags of stations whose hours have changed, and of those that have them as neighbours.

    `neighbours` has the keys of every station's neighbours. Without `automatic`, only people's flags apply.
    """
    judged_keys = set(changed_keys)
    judged_keys.update(key for key, near in neighbours.items() if not set(near).isdisjoint(changed_keys))
    loaded_keys = sorted(judged_keys.union(*(neighbours[key] for key in judged_keys)))
    set_by_people = manual_flags.in_force(connection, station_keys=loaded_keys)
    window_length = max(WINDOW_STATION_HOURS // len(loaded_keys), _MIN_WINDOW_HOURS) * HOUR

    start, end = _affected_period(connection, changed_period)
    while first_stored := hourly_values.first_start(connection, start, end):
        period = Period(first_stored, min(first_stored + window_length, end))
        window = _Window(connection, loaded_keys, period, set_by_people)
        changes: dict[tuple[int, datetime], Hour] = {}
        for key in filter(window.has_hours, sorted(judged_keys)):
            wanted = window.checked_verdicts(key, neighbours[key]) if automatic else {}
            window.overrule_by_people(key, wanted)
            for hour_start, hour in hourly_values.at(connection, key, window.outdated(key, wanted)).items():
                _replace_verdicts(hour, wanted.get(hour_start, {}))
                changes[key, hour_start] = hour
        hourly_values.add_hours(connection, changes, replace=True)
        start = period.end


def _affected_period(connection: Connection, changed: Period) -> Period:
    """Widen a period of changed hours to all hours whose checks read any of them."""
    end = changed.end
    if end - changed.start > REACH:
        # A manual flag or a calibration may reach far beyond the data.
        newest_start = hourly_values.newest_start(connection) or changed.start
        end = min(end, newest_start + HOUR)
    return Period(changed.start - REACH, end + REACH)


class _Window:
    """The hours of some stations in a period and within REACH of it, as they were before any check."""

    def __init__(
        self, connection: Connection, station_keys: list[int], period: Period, set_by_people: list[ManualFlag]
    ) -> None:
        self._period = period
        self._start = period.start - REACH
        end = period.end + REACH
        self._position = {key: position for position, key in enumerate(station_keys)}
        self._arrays = hourly_arrays.load(connection, station_keys, self._start, end, POLLUTANTS)

        self._stored: dict[int, _StationVerdicts] = defaultdict(dict)
        for key, hour_start, hour in hourly_values.flagged(connection, station_keys, self._start, end):
            self._note_stored_verdicts(key, hour_start, hour)

        self._by_people: dict[int, _StationVerdicts] = defaultdict(dict)
        for manual_flag in set_by_people:
            self._note_manual_flag(manual_flag)
        self._hide_values_set_invalid()

    def has_hours(self, key: int) -> bool:
        """Tell whether a station has any stored hour here."""
        return bool(self._arrays.is_stored[self._position[key]].any())

    def checked_verdicts(self, key: int, neighbour_keys: Sequence[int]) -> _StationVerdicts:
        """Run the checks on a station's series."""
        values = self._arrays.values
        position = self._position[key]
        neighbour_positions = [self._position[neighbour_key] for neighbour_key in neighbour_keys]
        checked = judge_station(
            values[position], self._arrays.is_reference[position], values[neighbour_positions]
        )
        verdicts: _StationVerdicts = defaultdict(dict)
        for hour, pollutant in np.argwhere(checked.is_flagged).tolist():
            invalid_after_hours = None
            if checked.invalid[hour, pollutant]:
                invalid_after_hours = int(checked.known_after_hours[hour, pollutant])
            verdict = _Verdict(checked.flag_at(hour, pollutant), invalid_after_hours)
            verdicts[self._start + hour * HOUR][POLLUTANTS[pollutant]] = verdict
        return verdicts

    def overrule_by_people(self, key: int, verdicts: _StationVerdicts) -> None:
        """Put people's verdicts on a station into `verdicts`, in place of those of the checks."""
        for hour_start, by_quantity in self._by_people[key].items():
            verdicts.setdefault(hour_start, {}).update(by_quantity)

    def outdated(self, key: int, wanted: _StationVerdicts) -> list[datetime]:
        """List the starts of a station's hours in the period whose stored verdicts are not those wanted."""
        stored = self._stored[key]
        return [
            hour_start
            for hour_start in stored.keys() | wanted.keys()
            if self._period.start <= hour_start < self._period.end
            and stored.get(hour_start, {}) != wanted.get(hour_start, {})
        ]

    def _note_stored_verdicts(self, key: int, hour_start: datetime, hour: Hour) -> None:
        """Keep the verdicts that an hour has now, and put back the values that they withheld."""
        verdicts = _verdicts_of(hour)
        self._stored[key][hour_start] = verdicts
        for quantity in verdicts:
            if quantity in hour.withheld:
                self._set_value(key, hour_start, quantity, hour.withheld[quantity].value)

    def _note_manual_flag(self, manual_flag: ManualFlag) -> None:
        """Give a person's verdict to each stored hour that the flag's period touches at all."""
        key = manual_flag.station_key
        if key is None:
            return
        verdict = _SET_INVALID if manual_flag.kind == "invalid" else _SET_VALID
        quantities = [manual_flag.quantity] if manual_flag.quantity else AMBIENT
        first_hour = max((manual_flag.since - self._start) // HOUR, 0)
        end_hour = max(math.ceil(((manual_flag.until or LATEST) - self._start) / HOUR), 0)
        is_stored = self._arrays.is_stored[self._position[key], first_hour:end_hour]
        for offset in np.flatnonzero(is_stored).tolist():
            hour_start = self._start + (first_hour + offset) * HOUR
            self._by_people[key].setdefault(hour_start, {}).update(dict.fromkeys(quantities, verdict))

    def _hide_values_set_invalid(self) -> None:
        """Take out what a person has ruled out, since it is no evidence on anything else."""
        for key, verdicts in self._by_people.items():
            for hour_start, by_quantity in verdicts.items():
                for quantity, verdict in by_quantity.items():
                    if verdict == _SET_INVALID:
                        self._set_value(key, hour_start, quantity, np.nan)

    def _set_value(self, key: int, hour_start: datetime, quantity: Quantity, value: float) -> None:
        """Change a value that the checks will see. They see only pollutants."""
        if quantity in self._arrays.quantities:
            hour = (hour_start - self._start) // HOUR
            self._arrays.values_of(quantity)[self._position[key], hour] = value


def _verdicts_of(hour: Hour) -> dict[Quantity, _Verdict]:
    """Read the verdicts from a stored hour. Flags that come from its readings are not verdicts."""
    verdicts = {}
    for quantity, flag in hour.flags.items():
        if flag in SERIES_FLAGS or flag == "cleared":
            withheld = hour.withheld.get(quantity)
            verdicts[quantity] = _Verdict(flag, withheld.known_after_hours if withheld else None)
    return verdicts


def _replace_verdicts(hour: Hour, verdicts: Mapping[Quantity, _Verdict]) -> None:
    """Take back the verdicts that an hour has, and give it these instead."""
    for quantity in _verdicts_of(hour):
        del hour.flags[quantity]
        if quantity in hour.withheld:
            hour.values[quantity] = hour.withheld.pop(quantity).value
    for quantity, verdict in verdicts.items():
        # A person may also bring back a mean of flagged readings, unless the node was in maintenance.
        if verdict == _SET_VALID and quantity in hour.withheld and hour.flags[quantity] != "maintenance":
            hour.values[quantity] = hour.withheld.pop(quantity).value
        if quantity not in hour.values:
            continue
        hour.flags[quantity] = verdict.flag
        if verdict.invalid_after_hours is not None:
            hour.withheld[quantity] = Withheld(hour.values.pop(quantity), verdict.invalid_after_hours)
