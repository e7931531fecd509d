"""The replies that carry the observed AQI."""

from pydantic import AwareDatetime, Field

from hazecast.aqi.standard import AveragingTime, IndexStatus, StandardName
from hazecast.measurements.flags import Basis, Flag
from hazecast.measurements.quantities import Pollutant, Quantity
from hazecast_api.schemas.common import Labelled, Reply


class PollutantIndex(Reply):
    """One pollutant's sub-index, with the concentration behind it."""

    value: float
    """The concentration that the sub-index was computed from."""
    unit: str
    period: AveragingTime
    """What `value` is a mean of. For a day, `1h` and `8h` are its highest such mean."""
    sub_index: int


class Headline(Reply):
    """The AQI of one hour or day, with its category."""

    start: AwareDatetime | None = Field(examples=["2026-03-01T08:00:00+08:00"])
    end: AwareDatetime | None = Field(examples=["2026-03-01T09:00:00+08:00"])
    """The period is [start, end). Both are null only if there has never been data."""
    standard: StandardName = Field(examples=["cn-2026"])
    aqi: int | None = Field(examples=[109])
    """This is null if the index is withheld or unavailable. Under eu-2024 it is the band, from 1 to 6."""
    level: int | None = Field(examples=[3])
    category: str | None = Field(examples=["Lightly polluted"])
    category_zh: str | None = Field(examples=["轻度污染"])
    colour: str | None = Field(examples=["#FF7E00"])
    primary: list[Pollutant]
    """The pollutants with the highest sub-index. In China, none is named up to an AQI of 50."""
    status: IndexStatus
    """`limited`: some pollutants are not monitored. `partial`: a monitored one is missing, so the true index
    may be higher. `withheld`: one is missing, and the standard forbids an index. `unavailable`: no data."""


class IndexReply(Headline):
    """A headline with its health advice and the pollutants that it rests on."""

    advice: str | None
    advice_zh: str | None
    pollutants: dict[Pollutant, PollutantIndex] = Field(
        examples=[{"pm25": {"value": 69, "unit": "µg/m³", "period": "1h", "sub_index": 109}}]
    )
    """The sub-indices that the index rests on."""
    missing: list[Pollutant]
    """The pollutants that are monitored, but have no valid value for this period."""
    not_monitored: list[Pollutant]
    """The pollutants that had no reading in this period or in the 30 days before."""


class StationPeriod(IndexReply):
    """One hour or day of a station."""

    values: dict[Quantity, float] = Field(examples=[{"pm25": 69, "humidity": 71.5}])
    """The hour's values, weather included. A day has none."""
    flags: dict[Quantity, Flag]
    """Why a quantity that had readings has no value. A flag beside a value marks it as doubtful."""
    withheld: dict[Quantity, float]
    """The values that were flagged as invalid. No index uses them."""
    basis: dict[Quantity, Basis]
    """Whether each value is a reference instrument's, or a sensor's with or without calibration."""


class CityPeriod(IndexReply):
    """One hour or day of the city, from the concentrations of its stations."""

    stations: int
    """How many stations had data for this period."""


class Current(Labelled):
    """The labels of a figure that is offered as the current one."""

    stale: bool
    """This is true if a newer hour is overdue. Do not show a stale index as the current one."""


class StationAqi(Current, StationPeriod):
    """A station's newest hour that has ended."""

    id: str = Field(examples=["dongsi"])
    name: str = Field(examples=["东四"])
    latitude: float | None = Field(examples=[39.929])
    longitude: float | None = Field(examples=[116.417])


class NearestAqi(StationAqi):
    """The newest hour of the station that answers for a point."""

    distance_km: float = Field(examples=[1.2])


class CityAqi(Current, CityPeriod):
    """The city's current hour: the newest that half of its working stations have reached."""


class AllAqi(Reply):
    """The current AQI of the city and of each station."""

    city: CityAqi
    stations: list[StationAqi]


class StationHistory(Labelled):
    """One page of a station's past hours or days, oldest first."""

    id: str
    periods: list[StationPeriod]
    next_cursor: str | None


class CityHistory(Labelled):
    """One page of the city's past hours or days, oldest first."""

    periods: list[CityPeriod]
    next_cursor: str | None
