"""What is particular to each publisher, as data. Columns are named by heading key: "PM2.5" is "pm25"."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from hazecast.quantities import Quantity
from hazecast_ingest.files.table import Heading

Stamp: TypeAlias = Literal["start", "end"]


@dataclass(frozen=True)
class Layout:
    name: str
    # Headings that only this layout has together.
    marks: tuple[str, ...]
    # One column with date and time, or four with year, month, day and hour.
    time: tuple[str, ...]
    timezone: str
    stamp: Stamp
    columns: dict[str, Quantity]
    # Where a column's unit is not the quantity's own. A unit in the heading wins.
    units: dict[Quantity, str] = field(default_factory=dict)
    station: str | None = None
    station_name: str | None = None
    # A column headed <prefix><station> holds this quantity, and the other columns apply to every station.
    station_columns: tuple[str, Quantity] | None = None

    def fits(self, headings: Sequence[Heading]) -> bool:
        return {*self.marks, *self.time} <= {heading.key for heading in headings}


_SPLIT_TIME = ("year", "month", "day", "hour")
_POLLUTANTS: dict[str, Quantity] = {
    "pm25": "pm25",
    "pm10": "pm10",
    "so2": "so2",
    "no2": "no2",
    "co": "co",
    "o3": "o3",
}
_UCI_WEATHER: dict[str, Quantity] = {"temp": "temperature", "pres": "pressure", "dewp": "dew_point"}

LAYOUTS = (
    # UCI "Beijing Multi-Site Air Quality". Its stamps were checked against CNEMC's hour-ending data.
    Layout(
        name="beijing",
        marks=("wspm", "pm25"),
        time=_SPLIT_TIME,
        timezone="Asia/Shanghai",
        stamp="end",
        columns=_POLLUTANTS
        | _UCI_WEATHER
        | {"rain": "precipitation", "wd": "wind_direction", "wspm": "wind_speed"},
        units={"co": "µg/m³"},
        station="station",
    ),
    # UCI "PM2.5 Data of Five Chinese Cities". Iws and Iprec are running totals, so they are not read.
    Layout(
        name="shenyang",
        marks=("cbwd", "humi"),
        time=_SPLIT_TIME,
        timezone="Asia/Shanghai",
        stamp="start",
        columns=_UCI_WEATHER
        | {"humi": "humidity", "cbwd": "wind_direction", "precipitation": "precipitation"},
        station_columns=("pm_", "pm25"),
    ),
    # The R package openair, as its importAURN family writes Defra's data: GMT all year, CO in mg/m³.
    Layout(
        name="openair",
        marks=("code",),
        time=("date",),
        timezone="UTC",
        stamp="start",
        columns=_POLLUTANTS
        | {"ws": "wind_speed", "wd": "wind_direction", "airtemp": "temperature", "rh": "humidity"},
        station="code",
        station_name="site",
    ),
)

COMPASS_DEGREES: dict[str, float | None] = {
    point: index * 22.5
    for index, point in enumerate(
        ("n", "nne", "ne", "ene", "e", "ese", "se", "sse", "s", "ssw", "sw", "wsw", "w", "wnw", "nw", "nnw")
    )
} | {"cv": None}  # calm or variable

STATION_ID_KEYS = ("id", "stationid", "stationcode", "code", "station", "site", "站点编码", "站点")
STATION_NAME_KEYS = ("name", "stationname", "sitename", "station", "site", "站点名称", "名称")
LATITUDE_KEYS = ("latitude", "lat", "纬度")
LONGITUDE_KEYS = ("longitude", "lon", "lng", "long", "经度")
# A table with one of these holds readings. Taking it for a station list would silently drop them.
READING_KEYS = (*_POLLUTANTS, "value", "date", "time", "datetime", "timestamp", "hour", "时间")


def layout_for(headings: Sequence[Heading]) -> Layout | None:
    return next((layout for layout in LAYOUTS if layout.fits(headings)), None)


def is_station_list(headings: Sequence[Heading]) -> bool:
    keys = {heading.key for heading in headings}
    needed = (STATION_ID_KEYS, LATITUDE_KEYS, LONGITUDE_KEYS)
    return all(keys.intersection(group) for group in needed) and not keys.intersection(READING_KEYS)
