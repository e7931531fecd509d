"""The replies that carry forecasts and their scores."""

from pydantic import AwareDatetime, Field

from hazecast.forecast.scores import Scores
from hazecast.measurements.quantities import Pollutant
from hazecast_api.schemas.aqi import CityPeriod, Headline
from hazecast_api.schemas.common import Labelled, Reply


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
