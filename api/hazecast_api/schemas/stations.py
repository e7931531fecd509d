"""The replies that describe the installation and its stations."""

from pydantic import AwareDatetime, Field

from hazecast.aqi.standard import StandardName
from hazecast.permissions import Scope
from hazecast_api.schemas.common import Labelled, Reply


class CategoryReply(Reply):
    """One band of the standard's index."""

    level: int
    highest_aqi: int | None
    """This is null for the last category, which has no top."""
    colour: str
    name: str


class Site(Labelled):
    """What a client needs to know of this installation."""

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
    """The scopes whose routes this client may read."""
    served_model: str | None
    """The model of the newest served forecast. It is null until one has been issued."""


class StationReply(Reply):
    """A station: a site that has hourly values and forecasts."""

    id: str = Field(examples=["dongsi"])
    name: str = Field(examples=["东四"])
    latitude: float | None = Field(examples=[39.929])
    longitude: float | None = Field(examples=[116.417])
    simulated: bool


class StationDetail(StationReply):
    """A station, with its neighbours."""

    neighbours: list[str]
    """The stations that its values are compared with, the nearest first."""
    has_forecast: bool


class Stations(Reply):
    """One page of the stations, in the order of their ids."""

    stations: list[StationReply]
    next_cursor: str | None
