"""What the forecaster and its readers agree on."""

import struct
from datetime import datetime, timedelta
from typing import Literal, NamedTuple, TypeAlias, get_args

from pydantic import BaseModel

from hazecast.aqi.categories import HEAVY_ABOVE
from hazecast.aqi.standard import IndexStatus, StandardName
from hazecast.measurements.quantities import Pollutant

# From any origin this covers the rest of today and the next three days, also when one has 25 hours.
HORIZON_HOURS = 97
# What the API gives by default, and what backtests score.
OUTLOOK_HOURS = 72
OUTLOOK_DAYS = 4
# Time for the last reports of an hour to arrive before the next forecast starts from it.
SETTLE = timedelta(minutes=1)
QUANTILE_LEVELS = (0.1, 0.5, 0.9)
# The AQI values whose exceedance gets a probability. Above the last, pollution is heavy.
THRESHOLDS = (100, 150, HEAVY_ABOVE)

ModelName: TypeAlias = Literal[
    "persistence", "climatology", "rnn", "stl-convlstm-gru", "cnn-bilstm-attention",
    "mlp", "cnn", "lstm", "gru", "cnn-gru", "convlstm-gru", "hazenet", "auto",
]  # fmt: skip
MODEL_NAMES: tuple[str, ...] = get_args(ModelName)


class Quantiles(NamedTuple):
    q10: float
    q50: float
    q90: float


class DayOutlook(BaseModel):
    start: datetime
    end: datetime
    standard: StandardName
    status: IndexStatus
    aqi: int | None
    primary: tuple[Pollutant, ...]
    # For the city: without the highest station of each pollutant. None with fewer than two stations.
    aqi_without_worst: int | None = None
    # The rest comes from a calibration on daily errors, where there is one.
    aqi_low: int | None = None
    aqi_high: int | None = None
    probability_above: dict[int, float] | None = None


class WeatherUse(BaseModel):
    hours: int = 0
    sources: tuple[str, ...] = ()
    issued_at: datetime | None = None
    absent_reason: str | None = None


class Outlook(BaseModel):
    """What a run says of a station or of the city, beside the hourly quantiles. Stored as JSON."""

    days: list[DayOutlook]
    weather: WeatherUse


def unpack_quantiles(packed: bytes) -> list[Quantiles]:
    """By lead, from little-endian float32. Three decimals drop the noise of that format."""
    return [Quantiles(*(round(value, 3) for value in lead)) for lead in struct.iter_unpack("<3f", packed)]
