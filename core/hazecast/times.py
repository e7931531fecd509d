"""Hours and days of a city. Every datetime in the logic is in UTC; zones apply at the edges."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple, Self, TypeAlias
from zoneinfo import ZoneInfo

from hazecast.errors import HazecastError

Clock: TypeAlias = Callable[[], datetime]

MINUTE = timedelta(minutes=1)
HOUR = timedelta(hours=1)
DAY = timedelta(days=1)
# Times outside these years are a broken clock or a misread date.
EARLIEST = datetime(1980, 1, 1, tzinfo=UTC)
LATEST = datetime(2100, 1, 1, tzinfo=UTC)


class Period(NamedTuple):
    """An hour or a local day, as [start, end)."""

    start: datetime
    end: datetime

    @classmethod
    def hour(cls, start: datetime) -> Self:
        return cls(start, start + HOUR)

    @classmethod
    def day(cls, day: date, zone: ZoneInfo) -> Self:
        """It has 23 or 25 hours when the clocks change."""
        return cls(*(datetime.combine(each, time(), zone).astimezone(UTC) for each in (day, day + DAY)))

    @property
    def is_day(self) -> bool:
        return self.end - self.start > HOUR


def utc_now() -> datetime:
    return datetime.now(UTC)


def hour_start(moment: datetime, zone: ZoneInfo) -> datetime:
    """The start of the local hour, which in India or Nepal is not the start of a UTC hour."""
    local = moment.astimezone(zone)
    return moment.astimezone(UTC) - timedelta(0, local.minute * 60 + local.second, local.microsecond)


def hours_between(start: datetime, end: datetime) -> list[datetime]:
    return [start + index * HOUR for index in range((end - start) // HOUR)]


def days_ending_between(start: datetime, end: datetime, zone: ZoneInfo) -> list[Period]:
    """The local days from the one that holds `start` to the last one that is over by `end`."""
    first, today = (moment.astimezone(zone).date() for moment in (start, end))
    return [Period.day(first + index * DAY, zone) for index in range((today - first).days)]


def local_text(moment: datetime, zone: ZoneInfo) -> str:
    return moment.astimezone(zone).isoformat()


def parse_time(text: str, zone: ZoneInfo) -> datetime:
    """An ISO 8601 time that a person typed. Without an offset it is the city's time."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise HazecastError(f"{text!r} is not a time. Write it like 2026-03-01T08:00+08:00.") from None
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=zone)
    if not EARLIEST <= moment < LATEST:
        raise HazecastError(f"{text!r} is not between {EARLIEST:%Y} and {LATEST:%Y}. Check the year.")
    return moment.astimezone(UTC)


def parse_zone(name: str | None) -> ZoneInfo | None:
    if name and (offset := re.fullmatch(r"(?:UTC|GMT)?([+-]\d\d?)(?::?00)?", name, re.IGNORECASE)):
        name = f"Etc/GMT{-int(offset[1]):+d}"  # these names have the sign reversed
    try:
        return None if name is None else ZoneInfo(name)
    except (ValueError, KeyError, OSError):
        raise HazecastError(
            f"{name!r} is not a time zone. Use a name such as Asia/Shanghai, UTC or UTC+8."
        ) from None
