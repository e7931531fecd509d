"""The replies that describe the installation and its stations."""

from pydantic import AwareDatetime, Field

from hazecast.aqi.standard import StandardName
from hazecast.permissions import Scope
from hazecast_api.schemas.common import Labelled, Reply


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
