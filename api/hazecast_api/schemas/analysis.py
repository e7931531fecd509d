"""The reply that carries the patterns in past hours."""

from pydantic import AwareDatetime

from hazecast.geo.roles import Role
from hazecast.measurements.flags import Basis
from hazecast.measurements.quantities import Pollutant, Quantity
from hazecast_api.schemas.common import AreaLabelled, Reply


class Spread(Reply):
    """The quartiles of a pollutant at one hour of the day."""

    q25: float
    q50: float
    q75: float


class Sector(Reply):
    """The hours in which the wind came from one of sixteen directions."""

    direction: float
    """Where the wind came from, in degrees clockwise from north."""
    hours: int
    means: dict[Pollutant, float]


class Analysis(AreaLabelled):
    """Patterns in past hours. For an area, each hour is the mean of the stations that count."""

    role: Role | None
    """The station's role, or null for an area. For one station, `area` is null and `indicative` is false."""
    stations: int
    """How many stations the patterns rest on."""
    basis: Basis | None
    """The weakest basis of their pollutant values."""
    start: AwareDatetime
    end: AwareDatetime
    hours: int
    """How many hours had a value of any pollutant."""
    cycle: dict[Pollutant, list[Spread | None]]
    """One entry for each local hour of the day, from 0. It is null where there are too few values."""
    rose: list[Sector]
    """Pollution by wind direction, without calm hours. It is empty if no wind was measured."""
    correlations: dict[Quantity, dict[Quantity, float | None]]
    """Spearman's rank correlations of the hourly values."""
