"""Which cells of a table hold which quantity, in which unit, and whether their source calls them valid."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, TypeVar

from hazecast.errors import HazecastError
from hazecast.measurements.flags import Flag
from hazecast.measurements.quantities import UNITS, Quantity
from hazecast_ingest.files.columns import header_names
from hazecast_ingest.files.columns.layouts import Layout
from hazecast_ingest.files.columns.number_parser import NumberReader, plain
from hazecast_ingest.files.columns.title_units import UNCLEAR, shared_unit, title_units
from hazecast_ingest.files.columns.validity_codes import VALIDITY_KEYS, means_valid
from hazecast_ingest.files.columns.value_parser import BEAUFORT, Flagged, Measure
from hazecast_ingest.files.formats.csv_table import Heading, Table, key_of

_T = TypeVar("_T")
_H = TypeVar("_H", bound=Hashable)
Cells = Sequence[Sequence[str]]
_ITEM = re.compile(r"(.+)\[(\d{1,3})\]")
# What brackets behind a name may hold in place of a unit.
_MEAN = re.compile(r"(\d+)(h|hr|hours?|小时)(滑动)?(平均|均值|mean|avg|average)?|(daily|日均)值?")
# Of our own raw export's flags, those that only the source knew. The others are derived again.
_KEPT_FLAGS: tuple[Flag, ...] = ("sentinel", "source", "maintenance")
_COMPANION_KEYS = (*VALIDITY_KEYS, *header_names.UNIT_KEYS)


class Series(NamedTuple):
    """One quantity's values in some rows of a chunk."""

    quantity: Quantity
    values: list[float | None]
    has_flagged: bool
    # None is every row.
    rows: Sequence[int] | None = None
    # None is the station of each row.
    station: str | None = None


class _Column(NamedTuple):
    position: int
    # None if each row names its own.
    quantity: Quantity | None
    unit: str | None = None
    station: str | None = None
    # Of the items that a cell holds between commas.
    item: int | None = None


class ColumnReader:
    def __init__(self, table: Table, layout: Layout, given_units: Mapping[Quantity, str]) -> None:
        self._table, self._layout, self._given_units = table, layout, given_units
        self._declared = {
            key_of(name): quantity for name, quantity in layout.columns.items() if not _ITEM.fullmatch(name)
        }
        self._parameter_at, self._unit_at, self._validity_at = (
            table.position(key) if key else None for key in (layout.parameter, layout.unit, layout.validity)
        )
        self._columns = [*self._station_columns(), *self._quantity_columns()]
        if not self._columns:
            raise table.error(table.header_line, f"no column holds a quantity of the {layout.name} layout.")
        self._title_units = title_units(table.title_lines)
        self._marks_at = {each: self._companion(each, VALIDITY_KEYS) for each in self._columns}
        self._units_at = {
            each: self._companion(each, header_names.UNIT_KEYS) if self._unit_at is None else self._unit_at
            for each in self._columns
        }
        self._numbers = NumberReader(
            table, [column.position for column in self._columns if column.item is None]
        )
        self._measures: dict[tuple[str, Quantity, str | None], Measure] = {}
        self.unread_parameters: dict[str, None] = {}

    @property
    def stations(self) -> list[str]:
        return [column.station for column in self._columns if column.station]

    @property
    def positions(self) -> set[int | None]:
        own = {column.position for column in self._columns}
        statuses = {at for position in own for at in self._status_positions(position)}
        return {
            *own,
            *statuses,
            *self._marks_at.values(),
            *self._units_at.values(),
            self._parameter_at,
            self._unit_at,
            self._validity_at,
        }

    def describe(self) -> list[str]:
        return [f"{each.label} as {each.quantity} in {each.unit}" for each in self._measures.values()]

    def read(self, lines: Sequence[int], cells: Cells) -> Iterator[Series]:
        table, named = self._table, list(self._named_rows(lines, cells))
        groups: Sequence[tuple[str, Quantity, str | None, Sequence[int] | None]]
        for column in self._columns:
            texts, label = cells[column.position], table.headings[column.position].text
            if column.item is not None:
                texts, label = (
                    [(*text.split(","), *[""] * (column.item + 1))[column.item] for text in texts],
                    f"{label}[{column.item}]",
                )
            marks_at = self._marks_at[column] if self._validity_at is None else self._validity_at
            own_marks = None if marks_at is None else cells[marks_at]
            groups = (
                named if column.quantity is None else self._by_unit(label, column, column.quantity, cells)
            )
            if column.quantity and (statuses := self._status_positions(column.position)):
                own_marks, units = _split_statuses([cells[at] for at in statuses])
                groups = [
                    (label, column.quantity, unit or column.unit, rows)
                    for unit, rows in rows_by(units).items()
                ]
            for name, quantity, unit, rows in groups:
                own_lines, own_texts = pick(lines, rows), pick(texts, rows)
                name = "each station's column" if column.station and column.quantity else name
                [measure] = table.read_column(
                    own_lines[:1], self._measure, [name], [quantity], [unit or column.unit]
                )
                values = table.read_column(own_lines, measure.__getitem__, own_texts)
                is_marked = own_marks is not None and self._apply_marks(
                    values, pick(own_marks, rows), own_lines, self._question(marks_at)
                )
                yield Series(quantity, values, measure.has_flagged or is_marked, rows, column.station)

    def own_flags(self, cells: Cells) -> Sequence[str]:
        """Of one of our own exports."""
        return cells[self._validity_at] if self._layout.own_flags and self._validity_at is not None else ()

    def _companion(self, column: _Column, keys: tuple[str, ...]) -> int | None:
        """In a wide table, the column of its marks or units: named after it, behind it, or shared by all."""
        headings = self._table.headings
        if column.quantity is None or self._layout.status_after:
            return None
        for at, heading in enumerate(headings):
            if not heading.full_key.endswith(keys):
                continue
            for name in (
                heading.full_key.removesuffix(key) for key in keys if heading.full_key.endswith(key)
            ):
                is_its = name == headings[column.position].key
                if is_its or (not column.station and header_names.quantity_named(name) == column.quantity):
                    return at
        for key in keys if self._layout.name == "general" else ():
            found = [at for at, heading in enumerate(headings) if heading.key == key]
            if len(found) > 1:
                return next((at for at in found if self._owner_of(at) == column.position), None)
            if found:
                return found[0]
        return None

    def _owner_of(self, position: int) -> int:
        """The nearest column to the left that holds neither marks nor units."""
        keys = [heading.key for heading in self._table.headings[:position]]
        return max((at for at, key in enumerate(keys) if key not in _COMPANION_KEYS), default=-1)

    def _question(self, marks_at: int | None) -> str:
        """The heading of a column of marks, without the quantity's name."""
        key = "" if marks_at is None else self._table.headings[marks_at].full_key
        return max((each for each in VALIDITY_KEYS if key.endswith(each)), key=len, default=key)

    def _by_unit(
        self, label: str, column: _Column, quantity: Quantity, cells: Cells
    ) -> list[tuple[str, Quantity, str | None, Sequence[int] | None]]:
        if column.unit or (at := self._units_at[column]) is None:
            return [(label, quantity, column.unit, None)]
        sharing = [each.quantity for each, own in self._units_at.items() if each.quantity and own == at]
        groups: list[tuple[str, Quantity, str | None, Sequence[int] | None]] = []
        for text, rows in rows_by(cells[at]).items():
            unit = shared_unit(quantity, text.strip(), sharing) if len(sharing) > 1 else text.strip()
            # 单位 is also the office that reports.
            is_office = re.fullmatch(r"[\u4e00-\u9fff]*[站局心司所院厅部处队校学]", text.strip())
            groups.append((label, quantity, None if is_office else unit or None, rows))
        return groups

    def _named_rows(
        self, lines: Sequence[int], cells: Cells
    ) -> Iterator[tuple[str, Quantity, str | None, Sequence[int] | None]]:
        if self._parameter_at is None:
            return
        units = [""] * len(lines) if self._unit_at is None else cells[self._unit_at]
        for (name, unit), rows in rows_by(list(zip(cells[self._parameter_at], units, strict=True))).items():
            if found := self._quantity_of(Heading.parse(name)):
                yield name, found[0], unit.strip() or found[1], rows
            else:
                self.unread_parameters[name.strip()] = None

    def _measure(self, label: str, quantity: Quantity, unit: str | None) -> Measure:
        if (label, quantity, unit) not in self._measures:
            settled = unit or self._given_units.get(quantity) or self._layout.units.get(quantity)
            if (settled := settled or self._title_units.get(quantity)) == UNCLEAR:
                usual = UNITS[quantity].replace("µ", "u").replace("³", "3")
                raise HazecastError(
                    f"the title leaves the unit of {quantity} open. Give it, as in --unit {quantity}={usual}."
                )
            if quantity == "co" and not settled:
                raise HazecastError(
                    "CO has no unit, and is published in both mg/m³ and µg/m³. "
                    "Add --unit co=mg/m3 (typical values "
                    "are near 1) or --unit co=ug/m3 (near 1000)."
                )
            self._measures[label, quantity, unit] = Measure(
                label, quantity, settled, self._numbers, self._layout.sentinels
            )
        return self._measures[label, quantity, unit]

    def _apply_marks(
        self, values: list[float | None], marks: Sequence[str], lines: Sequence[int], question: str
    ) -> bool:
        """Whether any was invalid."""
        found, by_mark = False, rows_by(marks)
        every = set(map(plain, by_mark))
        for mark, rows in by_mark.items():
            if not (rows := [row for row in rows if values[row] is not None]):
                continue
            [flag] = self._table.read_column([lines[rows[0]]], self._flag_of, [mark], [question], [every])
            for row in rows if flag else ():
                value, found = values[row], True
                if flag == "superseded":
                    values[row] = None
                elif value is not None and flag and not isinstance(value, Flagged):
                    values[row] = Flagged(value, flag)
        return found

    def _flag_of(
        self, mark: str, question: str, every: Collection[str]
    ) -> Flag | Literal["superseded"] | None:
        layout, text = self._layout, plain(mark)
        if layout.own_flags:
            return (
                "superseded"
                if "superseded" in text
                else next((f for f in _KEPT_FLAGS if f in text.split()), None)
            )
        if layout.valid_marks:
            return None if text in ("", *map(plain, layout.valid_marks)) else "source"
        return None if means_valid(text, question, every) else "source"

    def _quantity_of(self, heading: Heading) -> tuple[Quantity, str | None] | None:
        """With the unit that the name gives."""
        if heading.unit and heading.full_key in self._declared:
            return self._declared[heading.full_key], None
        quantity = self._declared.get(heading.key) or header_names.quantity_named(heading.key)
        if quantity is None:
            return None
        if mean := _MEAN.fullmatch(key_of(heading.unit or "")):
            return (quantity, None) if mean[1] == "1" else None
        if heading.key in header_names.BEAUFORT_KEYS or heading.unit == "级":
            return quantity, BEAUFORT
        # "细颗粒物(PM2.5)" gives a second name in its brackets.
        return quantity, None if header_names.QUANTITY_BY_KEY.get(
            key_of(heading.unit or "")
        ) == quantity else heading.unit

    def _station_columns(self) -> Iterator[_Column]:
        layout = self._layout
        for position, heading in enumerate(self._table.headings):
            if layout.station_columns and (found := layout.station_columns.fullmatch(heading.label)):
                yield _Column(position, layout.station_quantity, heading.unit, found[1])

    def _quantity_columns(self) -> Iterator[_Column]:
        table = self._table
        if self._layout.value and (position := table.position(self._layout.value)) is not None:
            yield _Column(position, None, table.headings[position].unit)
        candidates: dict[Quantity, list[tuple[int, _Column]]] = defaultdict(list)
        order = list(self._declared)
        for position, heading in enumerate(table.headings):
            if found := self._quantity_of(heading):
                # Declared names go first, in their order. A speed goes before a force.
                ranks = [order.index(key) for key in (heading.key, heading.full_key) if key in order]
                candidates[found[0]].append(
                    (min(ranks, default=len(order) + (found[1] == BEAUFORT)), _Column(position, *found))
                )
        for quantity, own in candidates.items():
            (rank, best), *others = sorted(own, key=lambda each: each[0])
            if others and others[0][0] == rank:
                names = " and ".join(
                    repr(table.headings[each.position].text) for each in (best, others[0][1])
                )
                raise table.error(
                    table.header_line, f"the columns {names} both hold {quantity}. Remove or rename one."
                )
            yield best
        for name, quantity in self._layout.columns.items():
            if (item := _ITEM.fullmatch(name)) and (position := table.position(key_of(item[1]))) is not None:
                yield _Column(position, quantity, item=int(item[2]))

    def _status_positions(self, position: int) -> list[int]:
        """The status behind a value's column, and the unit behind that if it has a column of its own."""
        following = [heading.key for heading in self._table.headings[position + 1 : position + 3]]
        if following[:1] != [self._layout.status_after]:
            return []
        return [position + 1, *([position + 2] if following[1:] == ["unit"] else [])]


def _split_statuses(columns: Sequence[Sequence[str]]) -> tuple[list[str], list[str]]:
    """Marks and units, from texts such as "V ugm-3 (BAM)"."""
    words = [(*" ".join(parts).split(), "", "") for parts in zip(*columns, strict=True)]
    return [each[0] for each in words], [each[1] for each in words]


def rows_by(cells: Sequence[_H]) -> dict[_H, list[int]]:
    rows = defaultdict(list)
    for row, cell in enumerate(cells):
        rows[cell].append(row)
    return rows


def pick(column: Sequence[_T], rows: Sequence[int] | None) -> Sequence[_T]:
    return column if rows is None or len(rows) == len(column) else [column[row] for row in rows]
