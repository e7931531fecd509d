"""The reply that carries the patterns in past hours."""

from pydantic import AwareDatetime

from hazecast.measurements.quantities import Pollutant, Quantity
from hazecast_api.schemas.common import Labelled, Reply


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


class Analysis(Labelled):
    """Patterns in past hours. For the city, each hour is the mean of its stations, under any standard."""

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
