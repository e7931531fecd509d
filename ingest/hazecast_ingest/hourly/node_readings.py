"""From one node's stored rows to readings that can be averaged: flagged, calibrated and weighted. No I/O."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from statistics import fmean, median

from hazecast.measurements.calibration import Calibration
from hazecast.measurements.flags import NOT_NUMBERS, Flag, reading_flags
from hazecast.measurements.hourly_mean import MIN_COVERED_S, Reading
from hazecast.measurements.quantities import POLLUTANTS, Quantity
from hazecast.times import HOUR
from hazecast_store.tables.imports import import_of
from hazecast_store.tables.manual_flags import ManualFlag
from hazecast_store.tables.nodes import Node
from hazecast_store.tables.readings import UNKNOWN_INTERVAL, StoredReading

# An interval that a payload does not carry is inferred from the hour itself and from this much before it.
INFER_FROM = 4 * HOUR
# A longer gap is an outage, and so is one that does not come this often.
_LONGEST_INTERVAL_S, _RECURS = 3900, 3
# A logger that keeps no pace has not failed in a gap of up to this many of its usual ones.
_UNEVEN_GAPS, _UNEVEN_MIN_SAMPLES = 3, 5
# A lone sample this far above both of its neighbours is a glitch. Real air does not clear that fast.
_OUTLIER_TIMES, _OUTLIER_FLOOR, _OUTLIER_MIN_SAMPLES = 10, 200.0, 10


@dataclass(frozen=True)
class Instrument:
    node: Node
    maintenance: Sequence[ManualFlag] = ()
    calibrations: Sequence[Calibration] = ()

    def flags(self, row: StoredReading) -> dict[Quantity, Flag]:
        flags = reading_flags(row.values, self.node.grade)
        if row.flags:
            flags = {**flags, **row.flags}
        if self.maintenance and any(mark.covers(row.observed_at) for mark in self.maintenance):
            serviced: dict[Quantity, Flag] = dict.fromkeys(row.values, "maintenance")
            return serviced | {name: flag for name, flag in flags.items() if flag in NOT_NUMBERS}
        return flags

    def readings(self, hour: Sequence[StoredReading], earlier: Sequence[StoredReading] = ()) -> list[Reading]:
        """Of one hour. `earlier` is what came within INFER_FROM before it."""
        node = self.node
        rows = _newest_imported(hour) if node.is_import else hour
        interval_s = node.interval_s or (_uneven_interval_s(rows) if node.is_import else None)
        readings = [
            Reading(
                node.key,
                row.observed_at,
                interval_s or row.interval_s,
                row.values,
                self.flags(row),
                "reference" if node.grade == "reference" else "raw",
            )
            for row in rows
        ]
        if node.grade == "sensor" and len(readings) >= _OUTLIER_MIN_SAMPLES:
            _flag_outliers(readings)
        if self.calibrations:
            readings = self._calibrated(readings)
        if any(row.interval_s == UNKNOWN_INTERVAL for row in hour):
            readings = list(_weighted(readings, earlier, node.interval_s))
        return readings

    def _calibrated(self, readings: list[Reading]) -> list[Reading]:
        """Without the humidity that its calibration needs, a value stays raw, and its basis says so."""
        humid = [
            each.values["humidity"]
            for each in readings
            if "humidity" in each.values.keys() - each.flags.keys()
        ]
        humidity = fmean(humid) if humid else None
        corrected = []
        for reading in readings:
            current = {
                each.quantity: each.correction
                for each in self.calibrations
                if each.since <= reading.observed_at
            }
            values: dict[Quantity, float] = {
                name: correction.apply(reading.values[name], humidity or 0)
                for name, correction in current.items()
                if name in reading.values and not (correction.needs_humidity and humidity is None)
            }
            corrected.append(reading._replace(values=reading.values | values, calibrated=values.keys()))
        return corrected


def resolve_superseded(rows: Iterable[StoredReading]) -> dict[tuple[datetime, int], StoredReading]:
    """By start and interval, for an import node: a later import's values replace an earlier one's.

    Where one file gives a time two values, the result has their mean, flagged as a conflict.
    """
    periods: dict[tuple[datetime, int], list[StoredReading]] = defaultdict(list)
    for row in rows:
        periods[row.observed_at, row.interval_s].append(row)
    return {period: own[0] if len(own) == 1 else _merged(own) for period, own in periods.items()}


def _merged(rows: list[StoredReading]) -> StoredReading:
    values: dict[Quantity, float] = {}
    flags: dict[Quantity, Flag] = {}
    for name in {name for row in rows for name in row.values}:
        having = [row for row in rows if name in row.values]
        # A sentinel is an empty cell by another name, and like one it replaces nothing.
        having = [row for row in having if row.flags.get(name) != "sentinel"] or having
        newest = max(import_of(row.entry) for row in having)
        having = [row for row in having if import_of(row.entry) == newest]
        having = [row for row in having if name not in row.flags] or having[:1]
        distinct = {row.values[name] for row in having}
        values[name] = fmean(distinct)
        if flag := "conflict" if len(distinct) > 1 else having[0].flags.get(name):
            flags[name] = flag
    return max(rows, key=lambda row: import_of(row.entry))._replace(values=values, flags=flags)


def _newest_imported(rows: Sequence[StoredReading]) -> Sequence[StoredReading]:
    """Of one hour. Each quantity keeps the resolution of its last import that covers the hour."""
    if len(rows) == 1:
        return rows
    ordered = sorted(rows, key=lambda row: import_of(row.entry))
    covered_s: Counter[tuple[Quantity, int]] = Counter()
    for (_, seconds), row in resolve_superseded(rows).items():
        covered_s.update({(name, seconds): seconds for name in row.values})
    given = [(name, row.interval_s) for row in ordered for name in row.values]
    interval_s = dict(given) | dict(each for each in given if covered_s[each] >= MIN_COVERED_S)
    return [
        row._replace(
            values={name: value for name, value in row.values.items() if interval_s[name] == seconds}
        )
        for (_, seconds), row in resolve_superseded(rows).items()
    ]


def _uneven_interval_s(rows: Sequence[StoredReading]) -> float | None:
    """What each sample of an hour stands for, if they come at no fixed pace, so that none can be missed."""
    if len(rows) < _UNEVEN_MIN_SAMPLES or not (usual_s := rows[0].interval_s):
        return None
    if len(rows) * usual_s >= MIN_COVERED_S or any(row.interval_s != usual_s for row in rows):
        return None
    times = sorted(row.observed_at for row in rows)
    gaps = [(later - earlier).total_seconds() / usual_s for earlier, later in pairwise(times)]
    if 2 * sum(abs(gap - round(gap)) > 0.1 for gap in gaps) <= len(gaps):
        return None
    return usual_s * max((1 + sum(min(gap, _UNEVEN_GAPS) for gap in gaps)) / len(rows), 1)


def _flag_outliers(readings: list[Reading]) -> None:
    for name in POLLUTANTS[:2]:
        if max([each.values.get(name, 0) for each in readings]) < _OUTLIER_FLOOR:
            continue
        own = [at for at, each in enumerate(readings) if name in each.values and name not in each.flags]
        values = [readings[at].values[name] for at in own]
        for at, before, value, after in zip(own[1:], values, values[1:], values[2:], strict=False):
            if value > max(_OUTLIER_TIMES * max(before, after), _OUTLIER_FLOOR):
                readings[at] = readings[at]._replace(flags={**readings[at].flags, name: "outlier"})


def inferred_interval_s(times: Sequence[datetime]) -> float | None:
    """The gap that most of the time is spent in, so that bursts of frames count by the pause between them."""
    gaps = ((later - earlier).total_seconds() for earlier, later in pairwise(times))
    longest_first = sorted((gap for gap in gaps if 0 < gap <= _LONGEST_INTERVAL_S), reverse=True)
    if not longest_first:
        return None
    recurring = longest_first[min(_RECURS, len(longest_first)) - 1 :]
    half_s, covered_s = sum(recurring) / 2, 0.0
    usual = next(gap for gap in recurring if (covered_s := covered_s + gap) >= half_s)
    return median(gap for gap in longest_first if usual / 1.5 <= gap <= usual * 1.5)


def _weighted(
    readings: list[Reading], earlier: Sequence[StoredReading], given_s: int | None
) -> Iterator[Reading]:
    """Each quantity by itself, since a ZCL device reports each at its own pace."""
    for name in {name for reading in readings for name in reading.values}:
        own = [reading for reading in readings if name in reading.values]
        times = [reading.observed_at for reading in own]
        interval_s = given_s or inferred_interval_s(
            [row.observed_at for row in earlier if name in row.values] + times
        )
        # Samples within one interval of a burst's first share that interval.
        bursts: list[list[Reading]] = []
        for reading in own:
            if (
                bursts
                and (reading.observed_at - bursts[-1][0].observed_at).total_seconds() < (interval_s or 0) / 2
            ):
                bursts[-1].append(reading)
            else:
                bursts.append([reading])
        for burst in bursts:
            for reading in burst:
                yield reading._replace(
                    interval_s=(interval_s or 0) / len(burst), values={name: reading.values[name]}
                )
