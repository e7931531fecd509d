"""Observed indices: the current hour and past periods, of a station and of the city."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from hazecast.aqi.series import LOOK_AHEAD, LOOK_BACK, MONITORED_WITHIN, city_index, period_index
from hazecast.aqi.standard import Index
from hazecast.quantities import POLLUTANTS, Pollutant
from hazecast.times import HOUR, Span
from hazecast_api.context import Context
from hazecast_api.replies import (
    AllAqi,
    CityAqi,
    CityHistory,
    CityPeriod,
    StationAqi,
    StationHistory,
    StationPeriod,
)
from hazecast_store import hourly, stations
from hazecast_store.stations import Station


class Record:
    """What is needed of one station to index any period from `start` to `end`."""

    def __init__(self, context: Context, station: Station, start: datetime, end: datetime) -> None:
        self._context = context
        first, last = start - LOOK_BACK, min(end + LOOK_AHEAD, context.now)
        self._hours = {
            hour.start: hour for hour in hourly.between(context.connection, station.key, first, last)
        }
        self._series = {start: hour.values for start, hour in self._hours.items()}
        before = hourly.last_sensed(context.connection, station.key, start - MONITORED_WITHIN, first)
        self._sensed = {name: [before[name]] if name in before else [] for name in POLLUTANTS}
        for name, starts in self._sensed.items():
            starts += [
                hour.start for hour in self._hours.values() if name in hour.values or name in hour.flags
            ]

    def index(self, period: Span) -> Index:
        return period_index(
            self._context.standard(period.start), self._series, period, self._monitored(period)
        )

    def fields(self, period: Span) -> dict[str, Any]:
        """The fields of replies.StationPeriod."""
        hour = None if period.is_day else self._hours.get(period.start)
        own = {"values": hour.values, "flags": hour.flags} if hour else {"values": {}, "flags": {}}
        return self._context.details(self.index(period), period) | own

    def _monitored(self, period: Span) -> list[Pollutant]:
        return [
            name
            for name, hours in self._sensed.items()
            if bisect_left(hours, period.start - MONITORED_WITHIN) < bisect_left(hours, period.end)
        ]


def city_fields(context: Context, indices: Sequence[Index], period: Span | None) -> dict[str, Any]:
    """The fields of replies.CityPeriod, from the indices of the stations."""
    standard = context.standard(period.start if period else context.now)
    index = city_index(standard, indices, daily=bool(period and period.is_day))
    return context.details(index, period) | {"stations": sum(bool(each.sub_indices) for each in indices)}


def station_aqi(context: Context, station: Station, latest: datetime | None) -> StationAqi:
    """`latest` is the start of the station's newest hour that has ended."""
    if latest is None:
        nothing = context.standard(context.now).index({}, (), daily=False)
        fields: dict[str, Any] = context.details(nothing, None) | {"values": {}, "flags": {}}
    else:
        fields = Record(context, station, latest, latest + HOUR).fields(Span.hour(latest))
    stale = context.is_stale(latest and latest + HOUR)
    return StationAqi(
        id=station.id, name=station.name, stale=stale, **fields, **context.labels(station.simulated)
    )


def all_aqi(context: Context) -> AllAqi:
    known = stations.every(context.connection)
    latest = hourly.latest_starts(context.connection, context.now)
    start = _city_hour(context, list(latest.values()))
    hour = Span.hour(start) if start else None
    indices = [Record(context, station, *hour).index(hour) for station in known] if hour else []
    city = CityAqi(
        stale=context.is_stale(hour.end if hour else None),
        **city_fields(context, indices, hour),
        **context.labels(any(station.simulated for station in known)),
    )
    return AllAqi(city=city, stations=[station_aqi(context, each, latest.get(each.key)) for each in known])


def _city_hour(context: Context, latest_starts: list[datetime]) -> datetime | None:
    """The newest hour that half of the working stations have reached, so that no early one speaks for all."""
    working = sorted(start for start in latest_starts if not context.is_stale(start + HOUR))
    return working[len(working) // 2] if working else max(latest_starts, default=None)


def station_history(context: Context, station: Station, periods: Sequence[Span]) -> StationHistory:
    replies = []
    if periods:
        record = Record(context, station, periods[0].start, periods[-1].end)
        replies = [StationPeriod(**record.fields(period)) for period in periods]
    return StationHistory(id=station.id, periods=replies, **context.labels(station.simulated))


def city_history(context: Context, known: Sequence[Station], periods: Sequence[Span]) -> CityHistory:
    records = (
        [Record(context, station, periods[0].start, periods[-1].end) for station in known] if periods else []
    )
    replies = [
        CityPeriod(**city_fields(context, [record.index(period) for record in records], period))
        for period in periods
    ]
    return CityHistory(periods=replies, **context.labels(any(station.simulated for station in known)))
