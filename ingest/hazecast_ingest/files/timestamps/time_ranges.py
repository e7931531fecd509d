"""Stamps that give both ends of a period, as 00:00-01:00 does. The second end looks like a UTC offset."""

import re
from collections.abc import Iterable
from datetime import timedelta

from hazecast.times import DAY, HOUR
from hazecast_ingest.files.columns.number_parser import plain

_SPAN = re.compile(r"((?:.*[ t日])?(\d\d?):(\d\d)(?::\d\d)?) ?[-~–—至到] ?(\d\d?):(\d\d)(?::\d\d)?")


def span_lengths(cells: Iterable[str]) -> set[timedelta]:
    """Empty unless they are spans. An offset stays as the time moves on, and an end moves with it."""
    ends: set[tuple[timedelta, timedelta]] = set()
    is_iso = False
    for cell in cells:
        if not (found := _SPAN.fullmatch(plain(cell))):
            return set()
        start, end = (timedelta(hours=int(found[at]), minutes=int(found[at + 1])) for at in (2, 4))
        ends.add((start, end))
        # With a T, or with seconds at one end only.
        is_iso |= bool(re.search(r"\dt\d", found[1])) or found[0].count(":") == 3
    lengths = {(end - start) % DAY or DAY for start, end in ends}
    if any(end >= DAY - HOUR for _, end in ends):  # no zone is that far
        return lengths
    if len({end for _, end in ends}) > 1:
        return lengths if len(lengths) == 1 or max(lengths) <= HOUR else set()
    return lengths if len(ends) == 1 and not is_iso and all(length <= HOUR for length in lengths) else set()


def span_start(cell: str) -> str:
    found = _SPAN.fullmatch(plain(cell))
    return found[1] if found else cell
