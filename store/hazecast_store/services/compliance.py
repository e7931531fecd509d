"""Compliance reports: how a day, a month or a year went under China's standards."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from hazecast.aqi.area_aqi import area_index
from hazecast.aqi.compliance import Assessment, DailyIndex, assess, count_hours
from hazecast.aqi.report_period import ReportPeriod, parse_report_period
from hazecast.geo.station import Station, any_simulated
from hazecast.times import Period
from hazecast_store.services import station_hours
from hazecast_store.services.areas import Area
from hazecast_store.services.context import StoreView


@dataclass(frozen=True)
class ComplianceReport:
    """The figures of a period, for an area and its stations or for one station alone."""

    city: str
    period: ReportPeriod
    # In the city's time.
    made_at: datetime
    # This is None in the report of one station.
    area: Assessment | None
    stations: dict[Station, Assessment]
    # The operator's note, to be shown with the figures.
    disclaimer: str

    @property
    def simulated(self) -> bool:
        """Whether any of its figures rests on simulated or replayed data."""
        return any_simulated(self.stations)

    @property
    def has_data(self) -> bool:
        """Whether any station has a valid day of any pollutant."""
        for assessment in self.stations.values():
            if any(pollutant.valid_days for pollutant in assessment.pollutants.values()):
                return True
        return False


def read_period(view: StoreView, text: str | None) -> ReportPeriod:
    """Read the period that a person asks a report of. Without one, it is yesterday in the city."""
    return parse_report_period(text, today=view.local(view.now).date())


def report_of_area(view: StoreView, area: Area, period: ReportPeriod) -> ComplianceReport:
    """Return the report of an area, with each station that it lists."""
    view = _under_chinese_standard(view)
    stations = dict(_assess_stations(view, area.listed_stations, period))
    area_days = []
    for position, (day, span) in enumerate(zip(period.days, _day_spans(view, period), strict=True)):
        indices = [stations[station].days[position].index for station in area.stations]
        index = area_index(view.standard(span.start), indices, daily=True)
        area_days.append(DailyIndex(day, span.start, index))
    return _report(view, period, assess(period, area_days, hour_counts={}), stations)


def report_of_station(view: StoreView, station: Station, period: ReportPeriod) -> ComplianceReport:
    """Return the report of one station."""
    view = _under_chinese_standard(view)
    return _report(view, period, area=None, stations=dict(_assess_stations(view, [station], period)))


def _under_chinese_standard(view: StoreView) -> StoreView:
    """Use the edition of HJ 633 in force on each day, whatever was asked for, as the limits are China's."""
    return replace(view, standard_choice="cn")


def _day_spans(view: StoreView, period: ReportPeriod) -> list[Period]:
    return [Period.day(day, view.settings.timezone) for day in period.days]


def _assess_stations(
    view: StoreView, stations: Sequence[Station], period: ReportPeriod
) -> Iterator[tuple[Station, Assessment]]:
    day_spans = _day_spans(view, period)
    whole_span = Period.covering(day_spans)
    for hours in station_hours.load(view, stations, whole_span):
        days = [
            DailyIndex(day, span.start, hours.index(span))
            for day, span in zip(period.days, day_spans, strict=True)
        ]
        yield hours.station, assess(period, days, count_hours(hours.series, whole_span))


def _report(
    view: StoreView, period: ReportPeriod, area: Assessment | None, stations: dict[Station, Assessment]
) -> ComplianceReport:
    return ComplianceReport(
        city=view.settings.city,
        period=period,
        made_at=view.local(view.now.replace(microsecond=0)),
        area=area,
        stations=stations,
        disclaimer=view.settings.notice,
    )
