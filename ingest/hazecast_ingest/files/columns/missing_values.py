"""The texts and the numbers that files write where they have no value."""

from collections.abc import Collection

from hazecast.measurements.flags import SENTINELS

_WORDS = {"", "na", "n/a", "n.a.", "nan", "null", "none", "no data", "nr", "缺测", "缺失", "无", "无数据"}
_DASHES = {"-", "--", "---", "—", "——", "–", "/", "\\"}
# These say that the value is under a detection limit which is not given. That is not the same as zero.
NOT_DETECTED = {"nd", "n.d.", "bdl", "未检出"}
_SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#null!", "#name?"}
# The texts are in the form that `plain_text` gives.
MISSING_TEXTS = frozenset(_WORDS | _DASHES | NOT_DETECTED | _SPREADSHEET_ERRORS)

_POSITIVE_SENTINEL = 99999


def is_sentinel(number: float, unit: str, layout_sentinels: Collection[float]) -> bool:
    """Tell whether a number, in the file's own unit, is a logger's way of saying "no reading".

    Most positive sentinels are not sure before the unit is converted: 9999 µg/m³ of CO is a real value. The
    quality checks look for those afterwards.
    """
    if number in layout_sentinels:
        return True
    if number < 0:
        return number in SENTINELS
    # An air pressure of 99999 Pa is an ordinary one.
    return number == _POSITIVE_SENTINEL and unit != "Pa"
