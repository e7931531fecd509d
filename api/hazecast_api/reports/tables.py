"""The tables that a report is made of, apart from what they show and from the form they are written in."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Generic, TypeAlias, TypeVar

from hazecast.aqi.categories import Category
from hazecast.aqi.report_period import ReportKind
from hazecast.i18n.catalog import Language, Message

# The colours from this level on are dark, and need white text.
FIRST_DARK_LEVEL = 4

_Row = TypeVar("_Row")


@dataclass(frozen=True)
class ColouredAqi:
    """An index that is shown on the colour of its category."""

    aqi: int
    category: Category


@dataclass(frozen=True)
class Share:
    """A number from 0 to 1 that is shown as a percentage."""

    value: float


# None is an empty cell, and stands for a missing figure.
Cell: TypeAlias = str | int | float | date | ColouredAqi | Share | None


@dataclass(frozen=True)
class Column(Generic[_Row]):
    """A heading, and how to get its cell from a row. A `Message` in either place is translated."""

    heading: Message | str
    value: Callable[[_Row], Cell | Message]
    # The kinds of report that have this column.
    periods: tuple[ReportKind, ...] = ("day", "month", "year")


@dataclass(frozen=True)
class ReportTable:
    """A table in one language, ready to be written. The first cell of each row names its place."""

    title: str
    header: list[str]
    rows: list[list[Cell]]
    # A calendar has a narrow column for each day of the month.
    is_calendar: bool = False


def make_table(
    title: Message,
    columns: Sequence[Column[_Row]],
    rows: Iterable[_Row],
    kind: ReportKind,
    language: Language,
) -> ReportTable:
    """Fill in the columns that a kind of report has."""
    shown_columns = [column for column in columns if kind in column.periods]
    header = [str(_translated(column.heading, language)) for column in shown_columns]
    cells = []
    for row in rows:
        cells.append([_translated(column.value(row), language) for column in shown_columns])
    return ReportTable(title.translate(language), header, cells)


def _translated(cell: Cell | Message, language: Language) -> Cell:
    return cell.translate(language) if isinstance(cell, Message) else cell
