"""The replies that carry raw readings."""

from pydantic import AwareDatetime

from hazecast.measurements.flags import Flag
from hazecast.measurements.quantities import Quantity
from hazecast_api.schemas.common import Labelled, Reply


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
