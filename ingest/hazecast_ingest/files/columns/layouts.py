"""Layouts: what is particular to a publisher, declared as data by us or by a user."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self, TypeAlias
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from hazecast.errors import HazecastError, describe_invalid
from hazecast.measurements.flags import Grade
from hazecast.measurements.quantities import Quantity
from hazecast.times import parse_zone
from hazecast.toml_file import read_toml
from hazecast_ingest.files.columns import header_names
from hazecast_ingest.files.columns.validity_codes import VALIDITY_KEYS
from hazecast_ingest.files.formats.csv_table import Header, key_of
from hazecast_ingest.files.timestamps.parser import DateOrder

Stamp: TypeAlias = Literal["start", "end"]


def _one_group(pattern: re.Pattern[str]) -> re.Pattern[str]:
    if pattern.groups != 1:
        raise ValueError("the pattern needs one group in brackets, which is the station")
    return re.compile(pattern.pattern, re.IGNORECASE)


def _zone(given: object) -> object:
    try:
        return parse_zone(given) if isinstance(given, str) else given
    except HazecastError as error:
        raise ValueError(str(error).rstrip(".")) from None


_Zone = Annotated[ZoneInfo, BeforeValidator(_zone)]
_Key = Annotated[str, AfterValidator(key_of)]
_StationPattern = Annotated[re.Pattern[str], AfterValidator(_one_group)]


class Layout(BaseModel):
    """docs/import.md describes each key."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    marks: tuple[_Key, ...] = ()
    any_marks: tuple[_Key, ...] = ()
    title_marks: tuple[_Key, ...] = ()
    unless: tuple[_Key, ...] = ()
    spelling: re.Pattern[str] | None = None
    encoding: str | None = None
    grade: Grade = "reference"

    time: Annotated[tuple[_Key, ...], Field(min_length=1, max_length=4)]
    end: _Key | None = None
    date_order: DateOrder | None = None
    timezone: _Zone | None = None
    station_timezones: dict[_Zone, tuple[_Key, ...]] = {}
    standard_time: bool = False
    stamp: Stamp | None = None

    station: _Key | None = None
    station_name: _Key | None = None
    station_pattern: _StationPattern | None = None
    title_station: _Key | None = None
    file_station: _StationPattern | None = None
    station_columns: _StationPattern | None = None
    station_quantity: Quantity | None = None

    columns: dict[str, Quantity] = {}
    units: dict[Quantity, str] = {}
    parameter: _Key | None = None
    value: _Key | None = None
    unit: _Key | None = None
    validity: _Key | None = None
    status_after: _Key | None = None
    valid_marks: tuple[str, ...] = ()
    own_flags: bool = False
    sentinels: frozenset[float] = frozenset()

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if len(self.time) == 3:
            raise ValueError("time takes one column, or date and time, or year, month, day and hour")
        if bool(self.parameter or self.station_quantity) != bool(self.value or self.station_columns):
            raise ValueError("parameter or station_quantity goes together with value or station_columns")
        return self

    @property
    def needed_keys(self) -> tuple[str, ...]:
        named = (self.end, self.station, self.parameter, self.value, self.unit, self.validity)
        return *self.marks, *self.time, *filter(None, named)

    def fits(self, header: Header) -> bool:
        keys = header.keys
        return (
            keys.issuperset(self.needed_keys)
            and keys.isdisjoint(self.unless)
            and (not self.any_marks or not keys.isdisjoint(self.any_marks))
            and (not self.spelling or all(self.spelling.fullmatch(h.text.strip()) for h in header.headings))
            and header.titles.keys() >= set(self.title_marks)
            and (
                not self.station_columns
                or any(self.station_columns.fullmatch(h.label) for h in header.headings)
            )
        )


@cache
def shipped_layouts() -> tuple[Layout, ...]:
    path = Path(__file__).with_name("layouts.toml")
    return _layouts(tomllib.loads(path.read_text(encoding="utf-8")), path)


def layouts_in(paths: Iterable[Path]) -> tuple[Layout, ...]:
    return tuple(layout for path in paths for layout in _layouts(read_toml(path), path))


def layout_for(header: Header, own: Sequence[Layout] = ()) -> Layout | None:
    """A user's layout goes before ours, and ours before what the usual names of columns give."""
    return next((each for each in (*own, *shipped_layouts()) if each.fits(header)), None) or _by_usual_names(
        header
    )


def _layouts(declared: dict[str, object], path: Path) -> tuple[Layout, ...]:
    layouts = []
    for name, fields in declared.items():
        if not isinstance(fields, dict):
            raise HazecastError(
                f"{path}: {name!r} stands outside a layout. Begin with a line such as [our-office]."
            )
        try:
            layouts.append(Layout.model_validate({**fields, "name": name}))
        except ValidationError as error:
            raise HazecastError(
                f"{path}, layout {name}: {describe_invalid(error)}. See docs/import.md."
            ) from None
    return tuple(layouts)


def _by_usual_names(header: Header) -> Layout | None:
    """It settles only what the headings say. The zone, the stamp and the unit of CO are otherwise open."""

    def first(keys: Sequence[str]) -> str | None:
        return next((key for key in keys if key in header.keys), None)

    time = next((keys for keys in header_names.TIME_KEYS if header.keys.issuperset(keys)), None)
    parameter, value = first(header_names.PARAMETER_KEYS), first(header_names.VALUE_KEYS)
    is_long = bool(parameter and value)
    if time is None or not (is_long or any(map(header_names.quantity_named, header.keys))):
        return None
    stamp: Stamp | None = (
        "start" if time[0] in header_names.START_KEYS else "end" if time[0] in header_names.END_KEYS else None
    )
    says_utc = any(
        each.key in time and re.search("utc|gmt$", each.full_key) and not re.search(r"\d", each.full_key)
        for each in header.headings
    )
    return Layout(
        name="general",
        time=time,
        end=first(header_names.END_KEYS) if stamp == "start" else None,
        stamp=stamp,
        timezone=ZoneInfo("UTC") if says_utc else None,
        parameter=parameter if is_long else None,
        value=value if is_long else None,
        unit=first(header_names.UNIT_KEYS) if is_long else None,
        validity=first(VALIDITY_KEYS) if is_long else None,
    )
