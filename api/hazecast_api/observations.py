"""Observed indices: the current hour and past periods, of a station and of the city."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from hazecast.aqi.area_aqi import area_index
from hazecast.aqi.standard import Index
from hazecast.aqi.station_aqi import LOOK_AHEAD, LOOK_BACK, MONITORED_WITHIN, Series, period_index
from hazecast.measurements.hourly_mean import Hour
from hazecast.measurements.quantities import POLLUTANTS, Pollutant
from hazecast.times import HOUR, Period
from hazecast_api.context import Context
from hazecast_api.schemas.aqi import (
    AllAqi,
    CityAqi,
    CityHistory,
    CityPeriod,
    StationAqi,
    StationHistory,
    StationPeriod,
)
from hazecast_store.tables import hourly_values
from hazecast_store.tables.stations import Station

# Stations times hours in memory at a time.
_LOADED_HOURS = 50_000


class Record:
    """What is needed of one station to index the periods of a span."""

    def __init__(
        self,
        context: Context,
        hours: Mapping[datetime, Hour],
        earlier: Series,
        sensed_before: Mapping[Pollutant, datetime],
    ) -> None:
        self._context, self.hours = context, hours
        self._series = {**earlier, **{start: hour.values for start, hour in hours.items()}}
        self._sensed = {name: [sensed_before[name]] if name in sensed_before else [] for name in POLLUTANTS}
        for name, starts in self._sensed.items():
            starts += [start for start, hour in hours.items() if name in hour.values or name in hour.flags]

    def index(self, period: Period) -> Index:
        return period_index(
            self._context.standard(period.start), self._series, period, self._monitored(period)
        )

    def fields(self, period: Period, index: Index | None = None) -> dict[str, Any]:
        """The fields of replies.StationPeriod."""
        hour = (None if period.is_day else self.hours.get(period.start)) or Hour()
        return self._context.details(index or self.index(period), period) | hour_fields(hour)

    def _monitored(self, period: Period) -> list[Pollutant]:
        return [
            name
            for name, hours in self._sensed.items()
            if bisect_left(hours, period.start - MONITORED_WITHIN) < bisect_left(hours, period.end)
        ]


def records(context: Context, known: Sequence[Station], span: Period) -> Iterator[tuple[Station, Record]]:
    connection, first = context.connection, span.start
    last = min(span.end + LOOK_AHEAD * (span.end - first > HOUR), context.now)
    rolling = {name for at in span for name in context.standard(at).rolling}
    size = max(_LOADED_HOURS // max((last - first + LOOK_BACK) // HOUR, 1), 1)
    for group in (known[at : at + size] for at in range(0, len(known), size)):
        keys = [station.key for station in group]
        loaded = hourly_values.between(connection, keys, first, last)
        earlier = hourly_values.values_between(connection, keys, first - LOOK_BACK, first, tuple(rolling))
        # Looking back a month is the dear part, and a station with every pollutant at the start needs none.
        lacking = [key for key in keys if not _has_all(loaded[key].get(first))]
        before = (
            hourly_values.last_sensed(connection, lacking, first - MONITORED_WITHIN, first) if lacking else {}
        )
        for each in group:
            yield each, Record(context, loaded[each.key], earlier[each.key], before.get(each.key, {}))


def _has_all(hour: Hour | None) -> bool:
    return hour is not None and hour.values.keys() >= set(POLLUTANTS)


def hour_fields(hour: Hour) -> dict[str, Any]:
    return {
        "values": hour.values,
        "flags": hour.flags,
        "withheld": {name: each.value for name, each in hour.withheld.items()},
        "basis": {name: hour.basis[name] for name in hour.values if name in hour.basis},
    }


def city_fields(context: Context, indices: Sequence[Index], period: Period | None) -> dict[str, Any]:
    """The fields of replies.CityPeriod, from the indices of the stations."""
    standard = context.standard(period.start if period else context.now)
    index = area_index(standard, indices, daily=bool(period and period.is_day))
    return context.details(index, period) | {"stations": sum(bool(each.sub_indices) for each in indices)}


def station_aqi(context: Context, station: Station, latest: datetime | None) -> StationAqi:
    """`latest` is the start of the station's newest hour that has ended."""
    if latest is None:
        nothing = context.standard(context.now).index({}, (), daily=False)
        return _current(context, station, context.details(nothing, None) | hour_fields(Hour()), None)
    [(_, record)] = records(context, [station], Period.hour(latest))
    return _current(context, station, record.fields(Period.hour(latest)), latest)


def _current(
    context: Context, station: Station, fields: dict[str, Any], start: datetime | None
) -> StationAqi:
    where = {"latitude": station.latitude, "longitude": station.longitude}
    stale = context.is_stale(start and start + HOUR)
    return StationAqi(
        id=station.id, name=station.name, stale=stale, **where, **fields, **context.labels(station.simulated)
    )


def all_aqi(context: Context, known: Sequence[Station]) -> AllAqi:
    latest = hourly_values.latest_starts(context.connection, context.now)
    start = _city_hour(context, list(latest.values()))
    by_start = defaultdict(list)
    for station in known:
        if station.key in latest:
            by_start[latest[station.key]].append(station)
    current, indices = {}, []
    for own_start, group in by_start.items():
        for station, record in records(context, group, hour := Period.hour(own_start)):
            index = record.index(hour)
            current[station.key] = _current(context, station, record.fields(hour, index), own_start)
            indices += [index] if own_start == start else []
    period = Period.hour(start) if start else None
    if period:  # those that are ahead or behind count with what they have of the city's hour
        others = [station for station in known if latest.get(station.key, start) != start]
        indices += [record.index(period) for _, record in records(context, others, period)]
    city = CityAqi(
        stale=context.is_stale(period.end if period else None),
        **city_fields(context, indices, period),
        **context.labels(any(station.simulated for station in known)),
    )
    return AllAqi(
        city=city, stations=[current.get(each.key) or station_aqi(context, each, None) for each in known]
    )


def _city_hour(context: Context, latest_starts: list[datetime]) -> datetime | None:
    """The newest hour that half of the working stations have reached, so that no early one speaks for all."""
    working = sorted(start for start in latest_starts if not context.is_stale(start + HOUR))
    return working[len(working) // 2] if working else max(latest_starts, default=None)


def station_history(
    context: Context, station: Station, periods: Sequence[Period], next_cursor: str | None
) -> StationHistory:
    loaded = records(context, [station], Period(periods[0].start, periods[-1].end)) if periods else ()
    replies = [StationPeriod(**record.fields(period)) for _, record in loaded for period in periods]
    return StationHistory(
        id=station.id, periods=replies, next_cursor=next_cursor, **context.labels(station.simulated)
    )


def city_history(
    context: Context, known: Sequence[Station], periods: Sequence[Period], next_cursor: str | None
) -> CityHistory:
    loaded = records(context, known, Period(periods[0].start, periods[-1].end)) if periods else ()
    by_station = [list(map(record.index, periods)) for _, record in loaded]
    replies = [
        CityPeriod(**city_fields(context, [own[at] for own in by_station], period))
        for at, period in enumerate(periods)
    ]
    return CityHistory(
        periods=replies, next_cursor=next_cursor, **context.labels(any(each.simulated for each in known))
    )
