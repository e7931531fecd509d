"""The observed AQI of a station or an area: the current hour, and past hours and days."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from hazecast.aqi.area_aqi import AreaPeriodAqi, area_index, area_period_aqi
from hazecast.aqi.standard import Index
from hazecast.geo.neighbours import distance_km
from hazecast.geo.station import Coordinates, Station
from hazecast.health.freshness import is_data_stale
from hazecast.measurements.hourly_mean import Hour
from hazecast.times import HOUR, Period
from hazecast_store.services import station_hours
from hazecast_store.services.areas import Area
from hazecast_store.services.context import StoreView
from hazecast_store.services.station_hours import StationHours
from hazecast_store.tables import hourly_values


@dataclass(frozen=True)
class StationPeriodAqi:
    """A station's index for one hour or day."""

    # This is None only if the station has never had data.
    period: Period | None
    index: Index
    # The hour's values and flags. It is empty for a day, and for an hour without data.
    hour: Hour


@dataclass(frozen=True)
class CurrentStationAqi:
    """A station's newest hour that has ended."""

    station: Station
    newest: StationPeriodAqi
    # This is true if a newer hour is overdue.
    stale: bool


@dataclass(frozen=True)
class CurrentAreaAqi:
    """An area's current hour, with the newest hour of each station that the area lists."""

    area: Area
    newest: AreaPeriodAqi
    # This is true if a newer hour is overdue.
    stale: bool
    stations: list[CurrentStationAqi]


@dataclass(frozen=True)
class NearestStationAqi:
    """The newest hour of the station that answers for a point, and how far away that station is."""

    current: CurrentStationAqi
    distance_km: float


def current_of_station(view: StoreView, station: Station) -> CurrentStationAqi:
    """Return the index of a station's newest hour that has ended."""
    newest_starts = hourly_values.latest_starts(view.connection, view.now, station.key)
    [current] = _current_of_stations(view, [station], newest_starts)
    return current


def current_of_area(view: StoreView, area: Area) -> CurrentAreaAqi:
    """Return the current index of an area and of each station that it lists."""
    newest_starts = hourly_values.latest_starts(view.connection, view.now)
    stations = _current_of_stations(view, area.listed_stations, newest_starts)
    start = _area_hour_start(view, [newest_starts[key] for key in area.station_keys if key in newest_starts])
    if start is None:
        no_index = area_index(view.standard(view.now), [], daily=False)
        newest = AreaPeriodAqi(period=None, index=no_index, station_count=0)
    else:
        newest = _area_hour(view, area, Period.hour(start), stations)
    return CurrentAreaAqi(area=area, newest=newest, stale=_is_stale(view, start), stations=stations)


def current_of_nearest(view: StoreView, area: Area, point: Coordinates) -> NearestStationAqi | None:
    """Return the area's nearest station with a current index or, if none has one, the nearest of all.

    The answer is None if no station has coordinates.
    """
    distances_km = {
        station: distance_km(point, station.coordinates)
        for station in area.listed_stations
        if station.coordinates is not None
    }
    if not distances_km:
        return None
    nearest_first = sorted(distances_km, key=lambda station: distances_km[station])
    newest_starts = hourly_values.latest_starts(view.connection, view.now)
    for station in nearest_first:
        if _is_stale(view, newest_starts.get(station.key)):
            continue
        [current] = _current_of_stations(view, [station], newest_starts)
        if current.newest.index.aqi is not None:
            return NearestStationAqi(current, distances_km[station])
    nearest = nearest_first[0]
    [current] = _current_of_stations(view, [nearest], newest_starts)
    return NearestStationAqi(current, distances_km[nearest])


def history_of_station(
    view: StoreView, station: Station, periods: Sequence[Period]
) -> list[StationPeriodAqi]:
    """Return a station's index for each of some hours or days, which are given oldest first."""
    if not periods:
        return []
    [hours] = station_hours.load(view, [station], Period.covering(periods))
    return [_station_period(hours, period) for period in periods]


def history_of_area(view: StoreView, area: Area, periods: Sequence[Period]) -> list[AreaPeriodAqi]:
    """Return an area's index for each of some hours or days, which are given oldest first."""
    if not periods:
        return []
    station_indices: dict[Period, list[Index]] = {period: [] for period in periods}
    for hours in station_hours.load(view, area.stations, Period.covering(periods)):
        for period, indices in station_indices.items():
            indices.append(hours.index(period))
    return [
        area_period_aqi(view.standard(period.start), indices, period)
        for period, indices in station_indices.items()
    ]


def _current_of_stations(
    view: StoreView, stations: Sequence[Station], newest_starts: Mapping[int, datetime]
) -> list[CurrentStationAqi]:
    """Return each station's newest hour. Stations that have reached the same hour are loaded together."""
    stations_by_start: dict[datetime | None, list[Station]] = defaultdict(list)
    for station in stations:
        stations_by_start[newest_starts.get(station.key)].append(station)

    current_by_key = {}
    for start, group in stations_by_start.items():
        stale = _is_stale(view, start)
        for station, newest in zip(group, _hour_of_stations(view, group, start), strict=True):
            current_by_key[station.key] = CurrentStationAqi(station, newest, stale)
    return [current_by_key[station.key] for station in stations]


def _hour_of_stations(
    view: StoreView, stations: Sequence[Station], start: datetime | None
) -> list[StationPeriodAqi]:
    """Return each station's index for the hour from `start`, which is None if they have never had data."""
    if start is None:
        no_index = view.standard(view.now).index({}, monitored=(), daily=False)
        return [StationPeriodAqi(period=None, index=no_index, hour=Hour()) for _ in stations]
    period = Period.hour(start)
    return [_station_period(hours, period) for hours in station_hours.load(view, stations, period)]


def _station_period(hours: StationHours, period: Period) -> StationPeriodAqi:
    hour = None if period.is_day else hours.hours.get(period.start)
    return StationPeriodAqi(period=period, index=hours.index(period), hour=hour or Hour())


def _area_hour_start(view: StoreView, newest_starts: Sequence[datetime]) -> datetime | None:
    """Choose the newest hour that half of the working stations have reached.

    One station that reports early must not speak for the whole area. If none is working, this is the last
    hour that any of them had.
    """
    working_starts = sorted(start for start in newest_starts if not _is_stale(view, start))
    if working_starts:
        return working_starts[len(working_starts) // 2]
    return max(newest_starts, default=None)


def _area_hour(
    view: StoreView, area: Area, period: Period, stations: Iterable[CurrentStationAqi]
) -> AreaPeriodAqi:
    """Return the area's index for an hour, using again the stations' indices that are of the same hour."""
    newest_by_key = {current.station.key: current.newest for current in stations}
    indices = []
    ahead_or_behind = []
    for station in area.stations:
        newest = newest_by_key[station.key]
        if newest.period == period:
            indices.append(newest.index)
        elif newest.period is not None:
            ahead_or_behind.append(station)
    # These stations count with what they have of the area's hour.
    indices += [hours.index(period) for hours in station_hours.load(view, ahead_or_behind, period)]
    return area_period_aqi(view.standard(period.start), indices, period)


def _is_stale(view: StoreView, newest_start: datetime | None) -> bool:
    observed_until = None if newest_start is None else newest_start + HOUR
    return is_data_stale(observed_until, view.now, view.settings.stale_after)
