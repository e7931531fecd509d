"""The shapes of replies. Their descriptions are the API's reference, at /docs."""

from typing import Literal, TypeAlias

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from hazecast.aqi.standard import Period, StandardName, Status
from hazecast.forecast.scores import Scores
from hazecast.measurements.flags import Basis, Flag
from hazecast.measurements.quantities import Pollutant, Quantity
from hazecast.permissions import Scope

ProblemCode: TypeAlias = Literal[
    "bad_request",
    "unauthorized",
    "forbidden",
    "unknown_station",
    "unknown_model",
    "unknown_node",
    "unknown_warning",
    "not_found",
    "no_forecast",
    "gateway_unavailable",
    "warning_changed",
    "too_large",
    "rate_limited",
    "store_unavailable",
    "http_error",
    "internal_error",
]
ProblemReason: TypeAlias = Literal["too_little_history", "not_issued"]


class Reply(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, allow_inf_nan=False, extra="forbid")


class Body(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, extra="forbid")


class Labelled(Reply):
    simulated: bool
    """True if the figures rest on simulated or replayed data."""
    notice: str = Field(examples=["These figures are not an official publication."])
    """The operator's note, to be shown with the figures."""


class CategoryReply(Reply):
    level: int
    highest_aqi: int | None
    colour: str
    name: str


class Site(Labelled):
    city: str
    timezone: str = Field(examples=["Asia/Shanghai"])
    now: AwareDatetime
    standard: StandardName
    categories: list[CategoryReply]
    stale_after_minutes: int
    tile_url: str | None
    tile_credit: str
    has_boundary: bool
    scopes: list[Scope]
    """Those whose routes this client may read."""
    served_model: str | None
    """Null until a forecast has been issued."""


class StationReply(Reply):
    id: str = Field(examples=["dongsi"])
    name: str = Field(examples=["东四"])
    latitude: float | None = Field(examples=[39.929])
    longitude: float | None = Field(examples=[116.417])
    simulated: bool


class StationDetail(StationReply):
    neighbours: list[str]
    """The stations that its values are compared with, the nearest first."""
    has_forecast: bool


class Stations(Reply):
    stations: list[StationReply]
    next_cursor: str | None


class PollutantIndex(Reply):
    value: float
    """The concentration that the sub-index was computed from."""
    unit: str
    period: Period
    """What `value` is a mean of. For a day, `1h` and `8h` are its highest such mean."""
    sub_index: int


class Headline(Reply):
    start: AwareDatetime | None = Field(examples=["2026-03-01T08:00:00+08:00"])
    end: AwareDatetime | None = Field(examples=["2026-03-01T09:00:00+08:00"])
    """The period is [start, end). Both are null only if there has never been data."""
    standard: StandardName = Field(examples=["cn-2026"])
    aqi: int | None = Field(examples=[109])
    """Null if withheld or unavailable. Under eu-2024 it is the band, from 1 to 6."""
    level: int | None = Field(examples=[3])
    category: str | None = Field(examples=["Lightly polluted"])
    category_zh: str | None = Field(examples=["轻度污染"])
    colour: str | None = Field(examples=["#FF7E00"])
    primary: list[Pollutant]
    """All that tie for the highest sub-index. In China, empty up to an AQI of 50."""
    status: Status
    """`limited`: some pollutants are not monitored. `partial`: a monitored one is missing, so the true index
    may be higher. `withheld`: one is missing, and the standard forbids an index. `unavailable`: no data."""


class IndexReply(Headline):
    advice: str | None
    advice_zh: str | None
    pollutants: dict[Pollutant, PollutantIndex] = Field(
        examples=[{"pm25": {"value": 69, "unit": "µg/m³", "period": "1h", "sub_index": 109}}]
    )
    """What the index rests on."""
    missing: list[Pollutant]
    not_monitored: list[Pollutant]


class StationPeriod(IndexReply):
    values: dict[Quantity, float] = Field(examples=[{"pm25": 69, "humidity": 71.5}])
    """The hour's values, weather included. Empty for a day."""
    flags: dict[Quantity, Flag]
    """Why a quantity that had readings has no value. Beside a value, it is a doubt."""
    withheld: dict[Quantity, float]
    """What the invalid values were. They count for nothing."""
    basis: dict[Quantity, Basis]
    """Whether each value is a reference instrument's, or a sensor's with or without calibration."""


class CityPeriod(IndexReply):
    stations: int
    """How many stations had data for this period."""


class Current(Labelled):
    stale: bool
    """True if a newer hour is overdue. Do not show a stale index as the current one."""


class StationAqi(Current, StationPeriod):
    id: str = Field(examples=["dongsi"])
    name: str = Field(examples=["东四"])
    latitude: float | None = Field(examples=[39.929])
    longitude: float | None = Field(examples=[116.417])


class NearestAqi(StationAqi):
    distance_km: float = Field(examples=[1.2])


class LatestValue(Reply):
    value: float
    unit: str
    observed_at: AwareDatetime
    flag: Flag | None
    stale: bool


class Latest(Labelled):
    id: str
    values: dict[Quantity, LatestValue]


class RawReading(Reply):
    observed_at: AwareDatetime
    values: dict[Quantity, float]
    flags: dict[Quantity, Flag]


class Readings(Labelled):
    id: str
    readings: list[RawReading]
    next_cursor: str | None


class CityAqi(Current, CityPeriod):
    pass


class AllAqi(Reply):
    city: CityAqi
    stations: list[StationAqi]


class StationHistory(Labelled):
    id: str
    periods: list[StationPeriod]
    next_cursor: str | None


class CityHistory(Labelled):
    periods: list[CityPeriod]
    next_cursor: str | None


class Band(Reply):
    q10: float
    q50: float
    q90: float


class ForecastHour(Headline):
    """The AQI is that of the medians."""

    aqi_low: int | None
    aqi_high: int | None
    """The AQI with every pollutant at its q10, and at its q90. These are not quantiles of the AQI."""
    pollutants: dict[Pollutant, Band] = Field(examples=[{"pm25": {"q10": 48.5, "q50": 69, "q90": 97.2}}])


class Source(Reply):
    model: str
    version: int
    """0 for a model that needs no training."""
    fallback_reason: str | None
    """Why `requested_model` did not make this forecast."""
    observed_until: AwareDatetime | None
    """The end of the last hour seen. Null if there was none in the 30 days before the origin."""
    unit: str


class ForecastDay(Headline):
    """Under the standard that it was issued for. Today includes the hours already observed."""

    aqi_low: int | None
    aqi_high: int | None
    """The day's AQI lies between these four times in five. Null where the model has no daily calibration."""
    probability_above: dict[int, float] | None
    """Of an AQI above 100, 150 and 200."""


class WeatherInput(Reply):
    used: bool
    """Without a weather forecast, the hours beyond the first day are little better than climatology."""
    hours: int
    """How many forecast hours had weather."""
    sources: list[str]
    issued_at: AwareDatetime | None
    absent_reason: str | None
    credit: str | None
    """To be shown with the forecast."""


class Issued(Labelled):
    model: str
    """The model that made the forecast. Several are joined with `+`."""
    requested_model: str
    """The model of the run. It differs from `model` where a fallback answered."""
    issued_at: AwareDatetime
    origin: AwareDatetime
    """The start of the first forecast hour. No later reading was used."""
    stale: bool
    """True if a newer forecast is overdue, or if this one saw no recent reading."""
    weather: WeatherInput
    days: list[ForecastDay]
    """The local day of the origin, and the next three."""


class StationForecast(Issued):
    id: str
    sources: dict[Pollutant, Source]
    hours: list[ForecastHour]


class CityForecast(Issued):
    hours: list[CityPeriod]
    """From the stations' medians."""


class StationDays(Issued):
    id: str


class AllForecasts(Reply):
    stations: list[StationDays]


class PastHour(ForecastHour):
    model: str
    origin: AwareDatetime
    issued_at: AwareDatetime


class PastForecasts(Labelled):
    id: str
    hours: list[PastHour]
    """An hour that no served forecast covered from far enough ahead is left out."""


class ModelScores(Scores):
    runs: int


class Scorecard(Labelled):
    since: AwareDatetime
    models: dict[str, ModelScores]
    """Of the runs that were really issued from `since` on, as far as their hours are observed."""


class WeatherStored(Reply):
    new_hours: int
    """A forecast that is stored already is not changed. Past weather is corrected."""
    past_hours: int
    """How many of those sent were over at the issue time, and so are no forecast."""


class Health(Reply):
    status: Literal["ok"] = "ok"


class Readiness(Health):
    observed_until: AwareDatetime | None
    data_stale: bool
    forecast_issued_at: AwareDatetime | None
    forecast_stale: bool


class Problem(Reply):
    """RFC 9457."""

    title: str
    status: int
    code: ProblemCode
    reason: ProblemReason | None
    """Why there is `no_forecast`."""
    detail: str = Field(examples=["There is no station 'dongs'. Did you mean 'dongsi'?"])
