"""Compliance reports: how a day, a month or a year went under China's standards."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from hazecast.aqi.area_aqi import area_index
from hazecast.aqi.compliance import Assessment, DailyIndex, assess, count_hours
from hazecast.aqi.report_period import ReportPeriod, parse_report_period
from hazecast.errors import HazecastError
from hazecast.geo.station import Station
from hazecast.measurements.flags import Basis
from hazecast.measurements.weakest_basis import weakest_basis
from hazecast.times import Period
from hazecast_store.services import provenance, station_hours, system_status
from hazecast_store.services.areas import Area
from hazecast_store.services.context import StoreView


@dataclass(frozen=True)
class StationReport:
    """A station's figures in a report, with what they rest on."""

    station: Station
    assessment: Assessment
    # The weakest basis of each day's pollutant values.
    daily_bases: list[Basis | None]
    simulated: bool


@dataclass(frozen=True)
class AreaReport:
    """An area's figures in a report, with what they rest on."""

    # This is None for the city.
    district: str | None
    assessment: Assessment
    # How many stations count on any of the days, and the weakest basis of their pollutant values.
    station_count: int
    basis: Basis | None
    # These two are true if they hold for any of the days.
    indicative: bool
    simulated: bool


@dataclass(frozen=True)
class ComplianceReport:
    """The figures of a period, for an area and its stations or for one station alone."""

    city: str
    period: ReportPeriod
    # In the city's time.
    made_at: datetime
    # This is None in the report of one station.
    area: AreaReport | None
    stations: list[StationReport]
    # How many of the area's stations are not listed, to keep the report within its size. None of them counts.
    left_out_count: int
    # Whether some hourly values of the period have yet to be derived, so that its figures may change.
    hours_pending: bool
    # The operator's note, to be shown with the figures.
    disclaimer: str

    @property
    def has_data(self) -> bool:
        """Whether any station has a valid day of any pollutant."""
        for station in self.stations:
            if any(pollutant.valid_days for pollutant in station.assessment.pollutants.values()):
                return True
        return False


def read_period(view: StoreView, text: str | None) -> ReportPeriod:
    """Read the period that a person asks a report of. Without one, it is yesterday in the city."""
    return parse_report_period(text, today=view.local(view.now).date())


def report_of_area(
    view: StoreView, area: Area, period: ReportPeriod, max_station_days: int | None = None
) -> ComplianceReport:
    """Return the report of an area, with each station that it listed when the period began.

    If those are too many for `max_station_days`, the ones that do not count for the area are left out.
    """
    view = _under_chinese_standard(view)
    day_spans = _day_spans(view, period)
    listed = area.at(day_spans[0].start).listed_stations
    reported: Sequence[Station] = listed
    if max_station_days is not None and len(listed) * len(day_spans) > max_station_days:
        counting_keys = _counting_keys(area, day_spans)
        reported = [station for station in listed if station.key in counting_keys]
        if len(reported) * len(day_spans) > max_station_days:
            raise HazecastError(
                f"That is over {max_station_days} station days. Ask for one station, or for a shorter period."
            )
    stations = list(_assess_stations(view, reported, period))
    area_report = _assess_area(view, area, period, stations)
    return _report(view, period, area_report, stations, left_out_count=len(listed) - len(reported))


def report_of_station(view: StoreView, station: Station, period: ReportPeriod) -> ComplianceReport:
    """Return the report of one station."""
    if station.role == "outside":
        raise HazecastError(
            f"The station {station.id} is outside the city, so it has no report. Its history has its figures."
        )
    view = _under_chinese_standard(view)
    return _report(view, period, area=None, stations=list(_assess_stations(view, [station], period)))


def _under_chinese_standard(view: StoreView) -> StoreView:
    """Use the edition of HJ 633 in force on each day, whatever was asked for, as the limits are China's."""
    return replace(view, standard_choice="cn")


def _day_spans(view: StoreView, period: ReportPeriod) -> list[Period]:
    return [Period.day(day, view.settings.timezone) for day in period.days]


def _counting_keys(area: Area, day_spans: Sequence[Period]) -> set[int]:
    """Return the keys of the stations that count for an area on any of the days."""
    keys = set()
    for area_then, _ in area.through(day_spans):
        keys.update(area_then.station_keys)
    return keys


def _assess_area(
    view: StoreView, area: Area, period: ReportPeriod, stations: Sequence[StationReport]
) -> AreaReport:
    """Combine, for each day, the stations that counted when the day began."""
    by_key = {report.station.key: report for report in stations}
    day_spans = _day_spans(view, period)
    days: list[DailyIndex] = []
    bases: set[Basis | None] = set()
    indicative = False
    simulated = False
    for area_then, run in area.through(day_spans):
        counting = [by_key[key] for key in area_then.station_keys]
        for position, span in enumerate(run, start=len(days)):
            indices = [report.assessment.days[position].index for report in counting]
            index = area_index(view.standard(span.start), indices, daily=True)
            days.append(DailyIndex(period.days[position], span.start, index))
            bases.update(report.daily_bases[position] for report in counting)
        indicative |= area_then.indicative
        simulated |= provenance.is_simulated(view.connection, area_then.stations, Period.covering(run))
    return AreaReport(
        district=area.district,
        assessment=assess(period, days, hour_counts={}),
        station_count=len(_counting_keys(area, day_spans)),
        basis=weakest_basis(bases),
        indicative=indicative,
        simulated=simulated,
    )


def _assess_stations(
    view: StoreView, stations: Sequence[Station], period: ReportPeriod
) -> Iterator[StationReport]:
    day_spans = _day_spans(view, period)
    whole_span = Period.covering(day_spans)
    simulated_keys = provenance.simulated_keys(view.connection, stations, whole_span)
    for hours in station_hours.load(view, stations, whole_span):
        days = [
            DailyIndex(day, span.start, hours.index(span))
            for day, span in zip(period.days, day_spans, strict=True)
        ]
        yield StationReport(
            station=hours.station,
            assessment=assess(period, days, count_hours(hours.series, whole_span)),
            daily_bases=[hours.basis(span) for span in day_spans],
            simulated=hours.station.key in simulated_keys,
        )


def _report(
    view: StoreView,
    period: ReportPeriod,
    area: AreaReport | None,
    stations: list[StationReport],
    left_out_count: int = 0,
) -> ComplianceReport:
    return ComplianceReport(
        city=view.settings.city,
        period=period,
        made_at=view.local(view.now.replace(microsecond=0)),
        area=area,
        stations=stations,
        left_out_count=left_out_count,
        hours_pending=system_status.are_hours_pending(
            view.connection, Period.covering(_day_spans(view, period))
        ),
        disclaimer=view.settings.notice,
    )
