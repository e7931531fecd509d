"""Dates and times as people write them. Day and month are never guessed."""

import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property, lru_cache
from typing import Literal, TypeAlias
from zoneinfo import ZoneInfo

from dateutil import parser

from hazecast.errors import HazecastError
from hazecast.times import DAY, EARLIEST, HOUR, LATEST
from hazecast_ingest.files.columns.number_parser import plain, readings_of
from hazecast_ingest.files.formats.csv_table import Table

DateOrder: TypeAlias = Literal["dmy", "mdy"]

_YEAR_LAST = re.compile(r"(?:[a-z]+,? )?(\d{1,2})[/. -] ?(\d{1,2})[/. -] ?(\d{4}|\d{2})(?![\d:])")
_MONTHS = "JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC"
_TIME_OF_DAY = re.compile(r"(\d\d?)(?:[:.]([0-5]\d)(?:[:.]([0-5]\d)(?:\.0+)?)?|\.0)? ?(?:([ap])\.?m\.?)?")
# The day that a spreadsheet or a program gives to a time that has none.
_FILLER_DAY = re.compile(r"(?:1899.12.3[01]|19(?:00|04|70).0?1.0?[01]|0?1.0?[01].19(?:00|70))[ t]")
_CHINESE_TIME = re.compile(r"(\d\d?)[时点](?:(\d\d?)分?(?:(\d\d?)秒)?|整)?")
_CHINESE_HALF_DAY = re.compile(r"(上午|凌晨|下午) ?(\d[\d:]*)|(\d[\d:]*) ?(上午|下午)$")
_END_OF_DAY = re.compile(r"(?<=[ t])24(?=:00(?::00)?(?![:\d]))")
_SEASONS = [datetime.fromisoformat(day) for day in ("2020-01-01", "2020-07-01")]
# dateutil fills what a text leaves out from a default, so a text must give the same date under both.
_DEFAULTS = [datetime.fromisoformat(day) for day in ("2000-01-01", "2001-03-02")]


@lru_cache(1024)
def read_day(year: str, month: str, day: str) -> datetime:
    try:
        return _in_range(datetime(_whole(year), _whole(month), _whole(day)))  # noqa: DTZ001 (a wall-clock time)
    except (ValueError, OverflowError):
        raise HazecastError(
            f"year {year[:9]!r}, month {month[:9]!r} and day {day[:9]!r} make no date. Correct it."
        ) from None


@lru_cache(128)
def read_hour(hour: str) -> timedelta:
    """Hour 24 is the midnight that ends the day."""
    with suppress(ValueError):
        if 0 <= (hours := _whole(_western(hour).removesuffix(":00").removesuffix(":00"))) <= 24:
            return hours * HOUR
    raise HazecastError(f"{hour[:9]!r} is not an hour from 0 to 24. Correct it.")


def on_day(day: datetime, time: str, read_stamp: Callable[[str], datetime]) -> datetime:
    """From a column of dates and one of times. A time that has its own date keeps it."""
    midnight = datetime.combine(day, datetime.min.time(), day.tzinfo)
    if (since_midnight := _time_of_day(time)) is not None:
        return midnight + since_midnight
    if len(time.strip()) < 10:
        raise HazecastError(
            f"{time!r} is not a time of day. Write it like 13:00, or as an hour from 0 to 24."
        )
    moment = read_stamp(time)
    # The midnight that ends a day is often listed under that day.
    if abs(moment.date() - day.date()) > DAY:
        raise HazecastError(f"the time {time[:40]!r} is not on {day.date()}. Correct or remove one column.")
    return moment


def has_time(cell: str, moment: datetime) -> bool:
    return bool(moment.hour or re.search(r"[:：时点]", cell))


@lru_cache(4096)
def _time_of_day(cell: str) -> timedelta | None:
    if not (found := _TIME_OF_DAY.fullmatch(_FILLER_DAY.sub("", _western(cell)))):
        return None
    hours, minutes, seconds = (int(part or 0) for part in found.groups()[:3])
    hours = hours % 12 + 12 * (found[4] == "p") if found[4] and hours <= 12 else hours
    time = timedelta(hours=hours, minutes=minutes, seconds=seconds)
    return time if time <= DAY else None


def _western(cell: str) -> str:
    """13时05分 is 13:05:00, and 下午1:00 is 1:00 pm."""
    text = plain(cell)[:60]
    if text.isascii():
        return text
    text = re.sub(r"[年月](?=\d)", "-", text).replace("日", " ")
    text = _CHINESE_TIME.sub(lambda at: "{:0>2}:{:0>2}:{:0>2}".format(*at.groups("0")), text)
    text = _CHINESE_HALF_DAY.sub(lambda at: f" {at[2] or at[3]} {'pm' if '下午' in at[0] else 'am'}", text)
    return " ".join(text.split())


def _whole(cell: str) -> int:
    try:
        return int(cell)
    except ValueError:  # such as 2,013 or 5.0
        meanings = {number for number in readings_of(plain(cell)).values() if number == int(number)}
        return int(max(meanings))


def _in_range(moment: datetime) -> datetime:
    if not EARLIEST.year < moment.year < LATEST.year:
        raise ValueError
    return moment


class StampReader:
    """Reads one column of stamps. The result has a zone only if the text has an offset."""

    def __init__(
        self, table: Table, position: int, date_order: DateOrder | None, zone: ZoneInfo | None = None
    ) -> None:
        # A stamp may end with the name that its zone has in winter or in summer, such as EAT.
        names = {str(zone.tzname(day)).lower() for day in _SEASONS} if zone else set()
        self._zone_names = [f" {name}" for name in names - {"utc", "gmt"} if name.isalpha()]
        self._table = table
        self._position = position
        self._given_order = date_order

    def read(self, cell: str) -> datetime:
        text = _western(cell)
        text = next((text.removesuffix(name) for name in self._zone_names if text.endswith(name)), text)
        text = re.sub(
            r"^(20\d\d)(\d\d)(\d\d)(\d\d)(\d\d)?(\d\d)?$",
            lambda at: "{}-{}-{} {}:{}:{}".format(*at.groups("00")),
            text,
        )
        if re.fullmatch(r"1\d{9}", text):  # seconds since 1970
            return datetime.fromtimestamp(int(text), UTC)
        text = re.sub(r"^(\d{4}[/.-]\d\d?[/.-]\d\d? \d\d?)$", r"\1:00", text)  # an hour alone
        if re.fullmatch(r"[2-6]\d{4}([.,]\d+)?", text):
            raise HazecastError(
                f"{cell[:40]!r} is a spreadsheet's count of days, from 1900 or from 1904. "
                "Format the column as dates, and save it again."
            )
        text, next_day = _END_OF_DAY.subn("00", text)
        try:
            return _in_range(self._parse(text) + next_day * DAY)
        except (ValueError, OverflowError, parser.UnknownTimezoneWarning):
            raise HazecastError(
                f"{cell[:40]!r} is not a date and time. Write it like 2018-01-31 13:00."
            ) from None

    def _parse(self, text: str) -> datetime:
        if found := _YEAR_LAST.match(text):
            first, second, year = found.groups()
            order = self._order if first != second or len(year) == 2 else "dmy"
            if order is None:
                raise HazecastError(
                    f"in {text!r} the order of day and month is open. Add --date-order dmy or mdy, "
                    "or write the year first in four digits."
                )
            day, month = (first, second) if order == "dmy" else (second, first)
            if len(year) == 2:
                year = ("19" if int(year) > EARLIEST.year % 100 else "20") + year
            text = f"{year}-{month:0>2}-{day:0>2}{text[found.end() :]}"
            datetime.fromisoformat(text[:10])  # dateutil would swap an impossible month and day
        text = re.sub(
            r"(?<= \d\d)\.(\d\d)(?:\.(\d\d))?$", lambda time: f":{time[1]}:{time[2] or '00'}", text.upper()
        )
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            return _parse_spelled(text)

    @cached_property
    def _order(self) -> DateOrder | None:
        if self._given_order:
            return self._given_order
        matches = (_YEAR_LAST.match(plain(cells[self._position])) for _, cells in self._table.rows())
        firsts, lasts = set(), set()
        for first, second, last in (found.groups() for found in matches if found):
            firsts.add(int(first))
            lasts.add(last)
            if int(second) > 12:
                return "mdy"
            # 18-02-13 may begin with its year, unless that part changes more often than the last.
            if max(firsts) > 12 and (len(last) == 4 or len(firsts) > len(lasts)):
                return "dmy"
        return None


def _parse_spelled(text: str) -> datetime:
    # dateutil would guess the order of bare numbers, and flips the sign of GMT+8.
    if not re.match(rf"\d{{4}}[/. -]|.*({_MONTHS})", text) or re.fullmatch(
        r"\d+\.\d+|.*(UTC|GMT) ?[+-].*", text
    ):
        raise ValueError
    with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
        one, other = (parser.parse(text, default=default) for default in _DEFAULTS)
    one.utcoffset()  # fails for an offset of a day or more
    if one != other:
        raise ValueError
    return one
