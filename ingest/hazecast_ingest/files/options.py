"""The options with which a user says how a file is to be read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias
from zoneinfo import ZoneInfo

from hazecast.errors import HazecastError
from hazecast.geo.roles import Role
from hazecast.measurements.flags import Grade
from hazecast.measurements.quantities import AMBIENT, Quantity
from hazecast.measurements.units import conversion
from hazecast_ingest.files.headings.header_names import QUANTITY_BY_KEY
from hazecast_ingest.files.headings.heading import heading_key
from hazecast_ingest.files.layouts.layout import DateOrder, Layout, Stamp

# Whether a column of precipitation has the amount of each period, or a running total.
RainKind: TypeAlias = Literal["amount", "total"]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What the user says about a file. An option overrides the file's layout, and None leaves it in force."""

    timezone: ZoneInfo | None = None
    stamp: Stamp | None = None
    # The id under which the file's one station is stored.
    station: str | None = None
    date_order: DateOrder | None = None
    encoding: str | None = None
    # The units of columns that name none.
    units: Mapping[Quantity, str] = field(default_factory=dict)
    grade: Grade | None = None
    rain: RainKind | None = None
    # The role of the stations that the import creates, unless a station list gives them one.
    role: Role | None = None
    # Whether the file may replace many stored values, or move a station that its readings name.
    replace: bool = False
    # The user's own layouts, which are tried before the shipped ones.
    layouts: Sequence[Layout] = ()


def parse_unit_option(text: str) -> tuple[Quantity, str]:
    """Read a value of `--unit`, such as "co=mg/m3", as a quantity and one of its units."""
    name, _, unit = text.partition("=")
    quantity = QUANTITY_BY_KEY.get(heading_key(name))
    if quantity is None or not unit:
        raise HazecastError(f"Write --unit like co=mg/m3, with one of: {', '.join(AMBIENT)}.")
    conversion(quantity, unit)  # This refuses an unknown unit before any file is read.
    return quantity, unit
