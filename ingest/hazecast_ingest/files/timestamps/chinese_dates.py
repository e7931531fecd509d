"""Rewriting Chinese dates and times in Western notation, which the other parsers read."""

import re

from hazecast_ingest.files.formats.cell_text import plain_text

# No date is longer, and the limit keeps the patterns fast on a cell that holds something else.
_MAX_DATE_CHARS = 60
_YEAR_OR_MONTH_MARK = re.compile(r"[年月](?=\d)")
# For example "13时05分", "13点" or "13点整".
_TIME = re.compile(r"(?P<hour>\d\d?)[时点](?:(?P<minute>\d\d?)分?(?:(?P<second>\d\d?)秒)?|整)?")
# The word for "morning" or "afternoon" may stand before the time or behind it.
_HALF_OF_DAY = re.compile(
    r"(?:上午|凌晨|下午) ?(?P<time_after>\d[\d:]*)|(?P<time_before>\d[\d:]*) ?(?:上午|下午)$"
)
_AFTERNOON = "下午"


def western_text(cell: str) -> str:
    """Return a cell's plain text in Western notation: "2024年1月31日 下午1时" is "2024-1-31 01:00:00 pm"."""
    text = plain_text(cell)[:_MAX_DATE_CHARS]
    if text.isascii():
        return text
    text = _YEAR_OR_MONTH_MARK.sub("-", text).replace("日", " ")
    text = _TIME.sub(_with_colons, text)
    text = _HALF_OF_DAY.sub(_with_am_or_pm, text)
    return " ".join(text.split())


def _with_colons(match: re.Match[str]) -> str:
    return "{hour:0>2}:{minute:0>2}:{second:0>2}".format_map(match.groupdict(default="0"))


def _with_am_or_pm(match: re.Match[str]) -> str:
    time = match["time_after"] or match["time_before"]
    half_of_day = "pm" if _AFTERNOON in match.group() else "am"
    return f" {time} {half_of_day}"
