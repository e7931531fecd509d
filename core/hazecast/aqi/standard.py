"""What all standards share: concentrations by averaging period go in, an index comes out."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import inf
from typing import Literal, NamedTuple, TypeAlias

from hazecast.i18n.catalog import Language
from hazecast.measurements.quantities import POLLUTANTS, Pollutant

StandardName: TypeAlias = Literal["cn-2012", "cn-2026", "us-2024", "eu-2024"]
# In a daily index, "1h" and "8h" are the day's highest such mean.
AveragingTime: TypeAlias = Literal["1h", "8h", "24h", "nowcast"]
IndexStatus: TypeAlias = Literal["complete", "limited", "partial", "withheld", "unavailable"]

# One pollutant's concentrations in its own unit, and those of all pollutants.
Means: TypeAlias = dict[AveragingTime, Decimal]
Inputs: TypeAlias = dict[Pollutant, Means]
# Consecutive hourly values, oldest first.
Hours: TypeAlias = Sequence[Decimal | None]


class Category(NamedTuple):
    level: int
    highest_aqi: float
    colour: str
    name: dict[Language, str]
    advice: dict[Language, str]


class SubIndex(NamedTuple):
    value: int
    period: AveragingTime


@dataclass(frozen=True)
class Index:
    standard: StandardName
    status: IndexStatus
    aqi: int | None
    category: Category | None
    primary: tuple[Pollutant, ...]
    inputs: Inputs
    sub_indices: dict[Pollutant, SubIndex]
    missing: tuple[Pollutant, ...]
    not_monitored: tuple[Pollutant, ...]


class Standard(ABC):
    name: StandardName
    categories: Sequence[Category]
    pollutants: tuple[Pollutant, ...] = POLLUTANTS
    # Those whose means for an hour read earlier hours too.
    rolling: tuple[Pollutant, ...] = ()
    lowest_aqi = 0
    # No concentration gives an index above this.
    top_aqi: float = inf
    primary_above = -1
    # With a pollutant missing, an index up to this is withheld.
    withheld_up_to = -1

    @abstractmethod
    def main_period(self, pollutant: Pollutant, *, daily: bool) -> AveragingTime:
        """The mean that a concentration stands for when nothing says otherwise."""

    @abstractmethod
    def hourly_means(self, pollutant: Pollutant, hours: Hours) -> dict[AveragingTime, Decimal | None]:
        """The means for the last of `hours`. There are 24 for a rolling pollutant."""

    @abstractmethod
    def daily_means(
        self, pollutant: Pollutant, day: Hours, after: Hours
    ) -> dict[AveragingTime, Decimal | None]:
        """The means for a day. `after` holds the seven hours that follow it."""

    @abstractmethod
    def sub_index(self, pollutant: Pollutant, means: Means, *, daily: bool) -> SubIndex | None:
        """Concentrations are never negative here."""

    def across_stations(self, concentrations: Sequence[Decimal]) -> Decimal:
        """A city's concentration, from those of its stations."""
        return max(concentrations)

    def category(self, aqi: int) -> Category:
        return next(each for each in self.categories if aqi <= each.highest_aqi)

    def index(self, inputs: Inputs, monitored: Collection[Pollutant], *, daily: bool) -> Index:
        sub_indices = {}
        for pollutant in self.pollutants:
            means = {period: max(mean, Decimal(0)) for period, mean in inputs.get(pollutant, {}).items()}
            if found := self.sub_index(pollutant, means, daily=daily):
                sub_indices[pollutant] = found
        absent = [pollutant for pollutant in self.pollutants if pollutant not in sub_indices]
        missing = tuple(pollutant for pollutant in absent if pollutant in monitored)
        not_monitored = tuple(pollutant for pollutant in absent if pollutant not in monitored)
        highest = max((each.value for each in sub_indices.values()), default=None)
        evidence = (inputs, sub_indices, missing, not_monitored)
        if highest is None:
            return Index(self.name, "unavailable", None, None, (), *evidence)
        if missing and highest <= self.withheld_up_to:
            return Index(self.name, "withheld", None, None, (), *evidence)
        status: IndexStatus = "partial" if missing else "limited" if not_monitored else "complete"
        aqi = max(highest, self.lowest_aqi)
        primary = tuple(name for name, each in sub_indices.items() if each.value == aqi > self.primary_above)
        return Index(self.name, status, aqi, self.category(aqi), primary, *evidence)


def mean(hours: Hours, at_least: int = 1) -> Decimal | None:
    valid = [value for value in hours if value is not None]
    return sum(valid, Decimal(0)) / len(valid) if len(valid) >= at_least else None


def highest(hours: Hours, at_least: int = 1) -> Decimal | None:
    valid = [value for value in hours if value is not None]
    return max(valid) if len(valid) >= at_least else None


def eight_hour_means(hours: Hours) -> Hours:
    """Every window that lies within `hours`. China and the US both ask for six valid hours of eight."""
    return [mean(hours[first : first + 8], at_least=6) for first in range(len(hours) - 7)]
