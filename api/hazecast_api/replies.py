"""The shapes of replies. Their descriptions are the API's reference, at /docs."""

from typing import Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict

from hazecast.aqi.standard import Period, StandardName, Status
from hazecast.averaging import Flag
from hazecast.quantities import Pollutant, Quantity
from hazecast.scores import Scores


class Reply(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, allow_inf_nan=False, extra="forbid")


class Labelled(Reply):
    simulated: bool
    """True if the figures rest on simulated or replayed data."""
    notice: str
    """The operator's note, to be shown with the figures."""


class StationReply(Reply):
    id: str
    name: str
    latitude: float | None
    longitude: float | None
    simulated: bool


class Stations(Reply):
    stations: list[StationReply]


class PollutantIndex(Reply):
    value: float
    """The concentration that the sub-index was computed from."""
    unit: str
    period: Period
    """What `value` is a mean of. For a day, `1h` and `8h` are its highest such mean."""
    sub_index: int


class Headline(Reply):
    start: AwareDatetime | None
    end: AwareDatetime | None
    """The period is [start, end). Both are null only if there has never been data."""
    standard: StandardName
    aqi: int | None
    """Null if withheld or unavailable. Under eu-2024 it is the band, from 1 to 6."""
    level: int | None
    category: str | None
    category_zh: str | None
    colour: str | None
    primary: list[Pollutant]
    """All that tie for the highest sub-index. In China, empty up to an AQI of 50."""
    status: Status
    """`limited`: some pollutants are not monitored. `partial`: a monitored one is missing, so the true index
    may be higher. `withheld`: one is missing, and the standard forbids an index. `unavailable`: no data."""


class IndexReply(Headline):
    advice: str | None
    advice_zh: str | None
    pollutants: dict[Pollutant, PollutantIndex]
    """What the index rests on."""
    missing: list[Pollutant]
    not_monitored: list[Pollutant]


class StationPeriod(IndexReply):
    values: dict[Quantity, float]
    """The hour's values, weather included. Empty for a day."""
    flags: dict[Quantity, Flag]
    """Why a quantity that had readings has no value."""


class CityPeriod(IndexReply):
    stations: int
    """How many stations had data for this period."""


class Current(Labelled):
    stale: bool
    """True if a newer hour is overdue. Do not show a stale index as the current one."""


class StationAqi(Current, StationPeriod):
    id: str
    name: str


class CityAqi(Current, CityPeriod):
    pass


class AllAqi(Reply):
    city: CityAqi
    stations: list[StationAqi]


class StationHistory(Labelled):
    id: str
    periods: list[StationPeriod]


class CityHistory(Labelled):
    periods: list[CityPeriod]


class Band(Reply):
    q10: float
    q50: float
    q90: float


class ForecastHour(Headline):
    """The AQI is that of the medians."""

    aqi_low: int | None
    aqi_high: int | None
    """The AQI with every pollutant at its q10, and at its q90. These are not quantiles of the AQI."""
    pollutants: dict[Pollutant, Band]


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


class ModelScores(Scores):
    runs: int


class Scorecard(Labelled):
    since: AwareDatetime
    models: dict[str, ModelScores]
    """Of the runs that were really issued from `since` on, as far as their hours are observed."""


class WeatherStored(Reply):
    new_hours: int
    """A forecast that is stored already is not changed. Past weather is corrected."""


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
    code: str
    """One of unknown_station, unknown_model, no_forecast, bad_request, unauthorized, store_unavailable
    and http_error."""
    detail: str
