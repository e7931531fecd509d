"""Timestamps that give both ends of a period, as "2024-01-31 00:00-01:00" does.

The difficulty is that the second end looks like an offset from UTC.
"""

import re
from collections.abc import Collection, Iterable
from datetime import timedelta
from typing import NamedTuple

from hazecast.times import DAY, HOUR
from hazecast_ingest.files.formats.cell_text import plain_text

_TIME_RANGE = re.compile(
    r"(?P<start>(?:.*[ t日])?(?P<start_hour>\d\d?):(?P<start_minute>\d\d)(?::\d\d)?)"
    r" ?[-~–—至到] ?(?P<end_hour>\d\d?):(?P<end_minute>\d\d)(?::\d\d)?"
)
# No zone is this far from UTC.
_IMPOSSIBLE_OFFSET = 23 * HOUR


class _TimeRange(NamedTuple):
    """The two ends of a period, as times since midnight."""

    start: timedelta
    end: timedelta

    @property
    def length(self) -> timedelta:
        """The length of the period, which may cross midnight. One that ends as it starts is a whole day."""
        return (self.end - self.start) % DAY or DAY


def range_lengths(cells: Iterable[str]) -> set[timedelta]:
    """Return the lengths of the periods that a column gives, which is empty unless every cell is a range."""
    ranges = set()
    looks_like_iso = False
    for cell in cells:
        match = _TIME_RANGE.fullmatch(plain_text(cell))
        if not match:
            return set()
        start = timedelta(hours=int(match["start_hour"]), minutes=int(match["start_minute"]))
        end = timedelta(hours=int(match["end_hour"]), minutes=int(match["end_minute"]))
        ranges.add(_TimeRange(start, end))
        looks_like_iso = looks_like_iso or _looks_like_iso(match)
    if not _are_ranges(ranges, looks_like_iso=looks_like_iso):
        return set()
    return {time_range.length for time_range in ranges}


def range_start(cell: str) -> str:
    """Return the text of a range without its end."""
    match = _TIME_RANGE.fullmatch(plain_text(cell))
    return match["start"] if match else cell


def _looks_like_iso(match: re.Match[str]) -> bool:
    """Tell whether a text has a T behind its date, or seconds at only one end, as ISO 8601 would."""
    has_seconds_at_one_end = match.group().count(":") == 3
    return has_seconds_at_one_end or re.search(r"\dt\d", match["start"]) is not None


def _are_ranges(ranges: Collection[_TimeRange], *, looks_like_iso: bool) -> bool:
    """Tell ends from offsets. An offset stays the same as the time moves on, and an end moves with it."""
    ends = {time_range.end for time_range in ranges}
    lengths = {time_range.length for time_range in ranges}
    if any(end >= _IMPOSSIBLE_OFFSET for end in ends):
        return True
    are_within_an_hour = all(length <= HOUR for length in lengths)
    if len(ends) > 1:
        # An offset also changes, with summer time, but then the supposed lengths are all different.
        return len(lengths) == 1 or are_within_an_hour
    return len(ranges) == 1 and are_within_an_hour and not looks_like_iso
