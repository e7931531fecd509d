"""The day, month or year that a compliance report covers."""

import calendar
import re
from dataclasses import dataclass
from datetime import date
from typing import Literal, TypeAlias

from hazecast.errors import HazecastError
from hazecast.times import DAY, EARLIEST

ReportKind: TypeAlias = Literal["day", "month", "year"]

_PERIOD = re.compile(r"(?P<year>\d{4})(?:[-/](?P<month>\d\d?)(?:[-/](?P<day>\d\d?))?)?", re.ASCII)
_NAME_FORMATS: dict[ReportKind, str] = {"day": "%Y-%m-%d", "month": "%Y-%m", "year": "%Y"}
_HOW_TO_WRITE = "Give the period as a day, a month or a year: 2026-03-01, 2026-03 or 2026."


@dataclass(frozen=True)
class ReportPeriod:
    """A local day, month or year, as far as it has passed."""

    # Such as 2026-03-01, 2026-03 or 2026.
    name: str
    kind: ReportKind
    # Its days that are over, of which there is at least one.
    days: list[date]
    # This is false for a month or a year so far.
    is_over: bool


def parse_report_period(text: str | None, today: date) -> ReportPeriod:
    """Read a period that a person typed. Without one, the period is yesterday."""
    kind, first_day, last_day = _read_calendar_period(text or (today - DAY).isoformat())
    if not EARLIEST.date() < first_day < today:
        raise HazecastError("No day of that period is over yet, or it is before 1980. Choose another.")
    last_day_over = min(last_day, today - DAY)
    day_count = (last_day_over - first_day).days + 1
    return ReportPeriod(
        name=first_day.strftime(_NAME_FORMATS[kind]),
        kind=kind,
        days=[first_day + offset * DAY for offset in range(day_count)],
        is_over=last_day < today,
    )


def _read_calendar_period(text: str) -> tuple[ReportKind, date, date]:
    """Return the kind of period that a text names, with its first and its last day."""
    match = _PERIOD.fullmatch(text)
    if match is None:
        raise HazecastError(_HOW_TO_WRITE)
    year = int(match["year"])
    try:
        if match["month"] is None:
            return "year", date(year, 1, 1), date(year, 12, 31)
        month = int(match["month"])
        if match["day"] is None:
            _, days_in_month = calendar.monthrange(year, month)
            return "month", date(year, month, 1), date(year, month, days_in_month)
        day = date(year, month, int(match["day"]))
    except ValueError:
        raise HazecastError(_HOW_TO_WRITE) from None
    return "day", day, day
