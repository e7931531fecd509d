"""What the user says about a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from hazecast.errors import HazecastError
from hazecast.measurements.flags import Grade
from hazecast.measurements.quantities import AMBIENT, Quantity
from hazecast.measurements.units import conversion
from hazecast_ingest.files.columns.header_names import QUANTITY_BY_KEY
from hazecast_ingest.files.columns.layouts import Layout, Stamp
from hazecast_ingest.files.formats.csv_table import key_of
from hazecast_ingest.files.timestamps.parser import DateOrder


@dataclass(frozen=True)
class ReadOptions:
    """None leaves it to the file and its layout."""

    timezone: ZoneInfo | None = None
    stamp: Stamp | None = None
    station: str | None = None
    date_order: DateOrder | None = None
    encoding: str | None = None
    # For columns that name none.
    units: Mapping[Quantity, str] = field(default_factory=dict)
    grade: Grade | None = None
    # The user's own, which are tried first.
    layouts: Sequence[Layout] = ()


def parse_unit(text: str) -> tuple[Quantity, str]:
    name, _, unit = text.partition("=")
    if not unit or (quantity := QUANTITY_BY_KEY.get(key_of(name))) is None:
        raise HazecastError(f"Write --unit like co=mg/m3, with one of: {', '.join(AMBIENT)}.")
    conversion(quantity, unit)
    return quantity, unit
