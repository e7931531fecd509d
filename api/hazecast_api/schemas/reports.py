"""The reply that carries a compliance report."""

from datetime import date
from typing import Literal

from pydantic import AwareDatetime

from hazecast.aqi.standard import IndexStatus
from hazecast.geo.roles import Role
from hazecast.measurements.flags import Basis
from hazecast.measurements.quantities import Pollutant
from hazecast_api.schemas.common import AreaLabelled, Reply


class DayFigures(Reply):
    """One day of a station or the city."""

    day: date
    aqi: int | None
    level: int | None
    primary: list[Pollutant]
    status: IndexStatus
    values: dict[Pollutant, float]
    """The daily means, and for ozone the highest 8 h mean."""


class PollutantFigures(Reply):
    """One pollutant's statistics for the period, beside its limits."""

    valid_days: int
    valid_hours_share: float | None
    """The share of the period's hours that have a valid value. It is null for the city."""
    complete: bool
    """Whether the period has the valid days that GB 3095 asks for. If not, the figures are no assessment."""
    mean: float | None
    """The mean of the daily values."""
    percentile: int
    """Which percentile of the daily values `at_percentile` is."""
    at_percentile: float | None
    daily_limit: int
    """The limit on the period's last day. Each day is held against its own."""
    days_over_limit: int | None
    hours_over_limit: int | None
    """This is null for the city, and where there is no hourly limit."""
    annual_limit: int | None
    over_annual_limit: bool | None
    """This is given only for a complete year."""


class PlaceFigures(Reply):
    """The figures of an area or of one station. The counts of days are null without a valid day."""

    id: str | None
    """The station's id, or null for the area."""
    name: str
    role: Role | None
    """The station's role, or null for the area."""
    district: str | None
    stations: int
    """How many stations the figures rest on."""
    basis: Basis | None
    """The weakest basis of the pollutant values that the figures rest on."""
    simulated: bool
    """True if this place's figures rest on simulated data. The report's label is true if any place's is."""
    valid_days: int
    good_days: int | None
    """The days with an AQI up to 100. A day that lacks a monitored pollutant is not counted as good."""
    heavy_days: int | None
    """The days with an AQI above 200."""
    days_by_level: dict[int, int | None]
    pollutants: dict[Pollutant, PollutantFigures]
    days: list[DayFigures]


class Report(AreaLabelled):
    """How a day, a month or a year went under China's standards."""

    city: str
    period: str
    kind: Literal["day", "month", "year"]
    is_over: bool
    """This is false for a month or a year so far."""
    made_at: AwareDatetime
    places: list[PlaceFigures]
    """The area and then each station, or one station alone. For one station, `indicative` is false."""
    stations_left_out: int
    """How many stations that do not count for the area are not listed, since the reply would be too large."""
    hours_pending: bool
    """True while hourly values of the period wait to be derived, as after an import. Figures may change."""

    @property
    def subject(self) -> str | None:
        """The name of the district or the station that the report is of, or None for the city."""
        first = self.places[0]
        return self.area if first.id is None else first.name
