"""Finding the columns that hold values, and telling which quantity each of them holds."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from hazecast.measurements.quantities import WEATHER, Quantity
from hazecast_ingest.files.columns.wind_parser import BEAUFORT
from hazecast_ingest.files.formats.csv_table import Table
from hazecast_ingest.files.headings import header_names
from hazecast_ingest.files.headings.heading import Heading, heading_key
from hazecast_ingest.files.layouts.layout import GENERAL_LAYOUT_NAME, Layout

# In a layout, "field8[9]" names item 9 of a cell that holds several values between commas.
_ITEM_NAME = re.compile(r"(?P<heading>.+)\[(?P<item>\d{1,3})\]")
# The brackets behind a name may hold an averaging time in place of a unit, as in "O3(8h)".
_AVERAGING_TIME = re.compile(
    r"(?P<hours>\d+)(h|hr|hours?|小时)(滑动)?(平均|均值|mean|avg|average)?|(daily|日均)值?"
)
_LONG_MEAN = re.compile(r"(8|24)(h|小时)|daily|日均")
_CHINESE_FORCE_UNIT = "级"


class ValueColumn(NamedTuple):
    """A column that holds values."""

    position: int
    # This is None in a long table, where each row names its own quantity.
    quantity: Quantity | None
    # The unit that the heading gives.
    unit: str | None = None
    # This is set in a table that has a column for each station.
    station: str | None = None
    # This is set if the value is one of several that each cell holds between commas. It counts from 0.
    item: int | None = None
    # This is set if the values are the mean of two channels, of which `position` has the first.
    second_channel: int | None = None


class NamedQuantity(NamedTuple):
    """The quantity that a name stands for, and the unit that the name gives."""

    quantity: Quantity
    unit: str | None


class QuantityNames:
    """Understands the names of quantities: those that a layout declares, and the usual ones."""

    def __init__(self, layout: Layout) -> None:
        self._declared = {
            heading_key(name): quantity
            for name, quantity in layout.columns.items()
            if not _ITEM_NAME.fullmatch(name)
        }

    def look_up(self, heading: Heading) -> NamedQuantity | None:
        """Return what a heading, or a parameter of a long table, stands for. None is not to be read."""
        if heading.unit and heading.full_key in self._declared:
            # The brackets are a part of the declared name, as in "CO(GT)".
            return NamedQuantity(self._declared[heading.full_key], unit=None)
        quantity = self._declared.get(heading.key) or header_names.quantity_named(heading.key)
        if quantity is None:
            return None
        in_brackets = heading_key(heading.unit or "")
        if averaging_time := _AVERAGING_TIME.fullmatch(in_brackets):
            # A mean over more than an hour is not a reading.
            return NamedQuantity(quantity, unit=None) if averaging_time["hours"] == "1" else None
        if heading.key in header_names.BEAUFORT_KEYS or heading.unit == _CHINESE_FORCE_UNIT:
            return NamedQuantity(quantity, BEAUFORT)
        if header_names.QUANTITY_BY_KEY.get(in_brackets) == quantity:
            # The brackets hold a second name, as in "细颗粒物(PM2.5)".
            return NamedQuantity(quantity, unit=None)
        return NamedQuantity(quantity, heading.unit)

    def rank(self, heading: Heading, unit: str | None) -> int:
        """Rank a column among those that hold the same quantity. The one with the lowest rank is read.

        Declared names come first, in the layout's order. Among the usual names, a speed goes before a force.
        """
        for rank, key in enumerate(self._declared):
            if key in (heading.key, heading.full_key):
                return rank
        if unit == BEAUFORT:
            return len(self._declared) + 1
        return len(self._declared)


def find_value_columns(table: Table, layout: Layout) -> list[ValueColumn]:
    """Return every column of the table that holds values, and refuse a table that has none."""
    columns = [
        *_station_columns(table, layout),
        *_long_table_column(table, layout),
        *_named_columns(table, layout),
        *_item_columns(table, layout),
    ]
    if not columns:
        raise table.error(table.header_line, f"no column holds a quantity of the {layout.name} layout.")
    if layout.name == GENERAL_LAYOUT_NAME:
        _refuse_weather_without_its_pollutants(table, columns)
    return columns


def _refuse_weather_without_its_pollutants(table: Table, columns: list[ValueColumn]) -> None:
    """Refuse a table of which only the weather would be read, although it seems to be about pollutants."""
    if not all(column.quantity in WEATHER for column in columns):
        return
    for heading in table.headings:
        if header_names.begins_like_pollutant(heading.key) and not _LONG_MEAN.search(heading.full_key):
            raise table.error(
                table.header_line,
                f"only the weather would be read, because {heading.text!r} is not a usual name. "
                "Rename it to a name such as PM2.5, or declare it in a layout and add --layout.",
            )


def _station_columns(table: Table, layout: Layout) -> Iterator[ValueColumn]:
    """Yield the columns that are headed by a station."""
    if layout.station_columns is None:
        return
    for position, heading in enumerate(table.headings):
        if match := layout.station_columns.fullmatch(heading.label):
            yield ValueColumn(position, layout.station_quantity, heading.unit, station=match[1])


def _long_table_column(table: Table, layout: Layout) -> Iterator[ValueColumn]:
    """Yield the one column of values that a long table has."""
    position = table.find_column(layout.value)
    if position is not None:
        yield ValueColumn(position, quantity=None, unit=table.headings[position].unit)


def _named_columns(table: Table, layout: Layout) -> Iterator[ValueColumn]:
    """Yield the best column for each quantity that a heading names."""
    names = QuantityNames(layout)
    candidates: dict[Quantity, dict[ValueColumn, int]] = defaultdict(dict)
    for heading, positions in _headings_without_channels(table, layout):
        if named := names.look_up(heading):
            column = ValueColumn(positions[0], named.quantity, named.unit)
            if len(positions) > 1:
                column = column._replace(second_channel=positions[1])
            candidates[named.quantity][column] = names.rank(heading, named.unit)

    for quantity, rank_by_column in candidates.items():
        best_rank = min(rank_by_column.values())
        best, *rivals = [column for column, rank in rank_by_column.items() if rank == best_rank]
        if rivals:
            best_name = table.headings[best.position].text
            rival_name = table.headings[rivals[0].position].text
            raise table.error(
                table.header_line,
                f"the columns {best_name!r} and {rival_name!r} both hold {quantity}. Remove or rename one.",
            )
        yield best


def _headings_without_channels(table: Table, layout: Layout) -> list[tuple[Heading, list[int]]]:
    """Return each heading with its position. The channels "x_a" and "x_b" come as "x" with both positions."""
    plain_headings = []
    positions_by_name = defaultdict(list)
    for position, heading in enumerate(table.headings):
        suffix = next(filter(heading.label.casefold().endswith, layout.channels or ()), None)
        if suffix:
            positions_by_name[heading.label[: -len(suffix)], heading.unit].append(position)
        else:
            plain_headings.append((heading, [position]))
    # A column such as "x" beside the channels is their mean already.
    plain_keys = {heading.key for heading, _ in plain_headings}
    return plain_headings + [
        (Heading.parse(name)._replace(unit=unit), positions)
        for (name, unit), positions in positions_by_name.items()
        if heading_key(name) not in plain_keys
    ]


def _item_columns(table: Table, layout: Layout) -> Iterator[ValueColumn]:
    """Yield the values that the layout declares within cells that hold several."""
    for name, quantity in layout.columns.items():
        if match := _ITEM_NAME.fullmatch(name):
            position = table.find_column(heading_key(match["heading"]))
            if position is not None:
                yield ValueColumn(position, quantity, item=int(match["item"]))
