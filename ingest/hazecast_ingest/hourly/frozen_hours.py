"""Letting frozen hours follow the rule of which nodes count at their station.

They cannot be derived again, so a sensor's pollutants are moved to the means that are kept for each node.
There they count or not, as the station's role demands, and are never lost.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from hazecast.geo.station import Station
from hazecast.measurements.hourly_mean import Hour
from hazecast.measurements.quantities import AMBIENT, POLLUTANTS
from hazecast.measurements.station_hour import (
    TOGETHER,
    UNNAMED_SENSORS,
    NodeMeans,
    has_pollutant,
    joined,
    part_of,
    with_node_means,
)
from hazecast.times import Period, merge_periods
from hazecast_ingest.hourly.dirty_hours import is_placed_during
from hazecast_ingest.quality.apply_flags import replace_verdicts
from hazecast_store.db.engine import Connection
from hazecast_store.services.instruments import Instrument
from hazecast_store.tables import hourly_values, node_means
from hazecast_store.tables.placements import Placement

_WEATHER = frozenset(AMBIENT) - frozenset(POLLUTANTS)


class HourInParts(NamedTuple):
    """A stored hour as it was before any check on a series, taken apart by where its values come from."""

    weather: Hour
    # These are given by node key.
    pollutants: dict[int, Hour]


@dataclass(frozen=True)
class FrozenHours:
    """Takes some of a station's frozen hours out of the store, and puts them back under its present rule.

    In between, the caller derives the period, which gives those hours the values of imported references.
    """

    connection: Connection
    station: Station
    placements: Sequence[Placement]
    # These are given by node key.
    instruments: Mapping[int, Instrument]
    period: Period

    def take_out(self) -> dict[datetime, HourInParts]:
        """Remove and return the hours that the rule bears on. The unfrozen ones must have been cleared."""
        taken = {}
        for start, parts, has_node_means in self._read():
            has_sensor = any(map(self._is_sensor, parts.pollutants))
            if has_node_means or (has_sensor and self.station.counts_references_only):
                taken[start] = parts
        self._clear(taken)
        return taken

    def put_back(self, taken: Mapping[datetime, HourInParts]) -> None:
        """Store the hours again, with what has been derived in their place. The checks have yet to run."""
        if not taken:
            return
        derived = {start: parts for start, parts, _ in self._read()}
        self._clear(taken)
        hours = {}
        means_of_nodes = {}
        for start, frozen in taken.items():
            fresh = derived.get(start, HourInParts(Hour(), {}))
            missing_weather = _WEATHER - frozen.weather.values.keys() - frozen.weather.flags.keys()
            weather = joined([frozen.weather, part_of(fresh.weather, missing_weather)])
            means_by_node = self._means_by_node(frozen, fresh)
            hours[self.station.key, start] = with_node_means(weather, means_by_node)
            means_of_nodes[self.station.key, start] = means_by_node
        hourly_values.add_hours(self.connection, hours)
        node_means.add(self.connection, means_of_nodes)

    def _means_by_node(self, frozen: HourInParts, fresh: HourInParts) -> dict[int, NodeMeans]:
        """Keep the frozen means, but for those of imported references, whose readings are still there."""
        pollutants = {
            key: hour for key, hour in frozen.pollutants.items() if not self._is_imported_reference(key)
        }
        # What a reference without a name gave may be the very values that have been derived again.
        uncovered = set(POLLUTANTS) - pollutants.get(TOGETHER, Hour()).values.keys()
        for key, hour in fresh.pollutants.items():
            if self._is_imported_reference(key):
                pollutants[key] = part_of(hour, uncovered)
        references_only = self.station.counts_references_only
        return {
            key: NodeMeans(hour, counts=not (references_only and self._is_sensor(key)))
            for key, hour in pollutants.items()
            if has_pollutant(hour)
        }

    def _read(self) -> Iterator[tuple[datetime, HourInParts, bool]]:
        """Yield the start and the parts of each stored hour, and whether its nodes' means are kept apart."""
        key = self.station.key
        hours = hourly_values.between(self.connection, [key], *self.period)[key]
        sole_node_keys = hourly_values.node_keys(self.connection, key, *self.period)
        means_by_hour = node_means.between(self.connection, [key], *self.period)[key]
        for start in hours.keys() | means_by_hour.keys():
            hour = hours.get(start, Hour())
            replace_verdicts(hour, {})
            if start in means_by_hour:
                pollutants = {node_key: means.hour for node_key, means in means_by_hour[start].items()}
            else:
                pollutants = {sole_node_keys[start] or TOGETHER: part_of(hour, POLLUTANTS)}
            parts = HourInParts(part_of(hour, _WEATHER), self._with_sensors_apart(pollutants, start))
            yield start, parts, start in means_by_hour

    def _with_sensors_apart(self, pollutants: dict[int, Hour], start: datetime) -> dict[int, Hour]:
        """Split the means that name no node. Only their basis tells which of them are a sensor's."""
        together = pollutants.get(TOGETHER)
        if together is None or not self._had_sensor(start):
            return pollutants
        measured = together.values.keys() | together.withheld.keys()
        of_sensors = {name for name in measured if together.basis.get(name, "reference") != "reference"}
        if not of_sensors:
            return pollutants
        split_earlier = pollutants.get(UNNAMED_SENSORS, Hour())
        return pollutants | {
            TOGETHER: part_of(together, set(POLLUTANTS) - of_sensors),
            UNNAMED_SENSORS: joined([split_earlier, part_of(together, of_sensors)]),
        }

    def _had_sensor(self, start: datetime) -> bool:
        return any(
            is_placed_during(placement, Period.hour(start)) and self._is_sensor(placement.node_key)
            for placement in self.placements
        )

    def _is_sensor(self, node_key: int) -> bool:
        """Go by a node's present grade, which holds for its whole history."""
        if node_key in self.instruments:
            return self.instruments[node_key].node.grade == "sensor"
        return node_key != TOGETHER

    def _is_imported_reference(self, node_key: int) -> bool:
        instrument = self.instruments.get(node_key)
        return instrument is not None and instrument.node.is_import and instrument.node.grade == "reference"

    def _clear(self, hours: Mapping[datetime, HourInParts]) -> None:
        for period in merge_periods(map(Period.hour, hours)):
            hourly_values.clear(self.connection, [self.station.key], period.start, period.end)
