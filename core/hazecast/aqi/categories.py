"""The categories of each AQI standard, with their names, colours and health advice.

The advice is our own short wording, and quotes no standard.
"""

from math import inf
from typing import NamedTuple

from hazecast.i18n.catalog import Message

# A day is good up to the first of these indices, and heavily polluted above the second. They are the top of
# level 2 and of level 4 on the Chinese scale.
GOOD_UP_TO = 100
HEAVY_ABOVE = 200


class Category(NamedTuple):
    """A band of the index. Level 1 is the cleanest, and the last level has no top."""

    level: int
    highest_aqi: float
    colour: str
    name: Message
    advice: Message


_NO_PRECAUTION = Message("No precautions are needed.")
_VERY_SENSITIVE_CUT_DOWN = Message("People who are unusually sensitive should spend less time outdoors.")
_SENSITIVE_CUT_DOWN = Message(
    "Children, older people and those with heart or lung disease should cut down on long or hard "
    "exercise outdoors."
)
_SENSITIVE_AVOID = Message(
    "Children, older people and those with heart or lung disease should avoid long or hard exercise "
    "outdoors. Others should cut down on it."
)
_SENSITIVE_INDOORS = Message(
    "Children, older people and those with heart or lung disease should stay indoors. Others should "
    "exercise less outdoors."
)
_ALL_INDOORS = Message(
    "Children, older people and anyone ill should stay indoors and rest. Others should stay in too."
)

# HJ 633-2012 and HJ 633-2026 have the same categories. The English names are customary, as neither has any.
CHINA = (
    Category(1, 50, "#00E400", Message("Excellent", context="China AQI"), _NO_PRECAUTION),
    Category(2, GOOD_UP_TO, "#FFFF00", Message("Good", context="China AQI"), _VERY_SENSITIVE_CUT_DOWN),
    Category(3, 150, "#FF7E00", Message("Lightly polluted", context="China AQI"), _SENSITIVE_CUT_DOWN),
    Category(
        4, HEAVY_ABOVE, "#FF0000", Message("Moderately polluted", context="China AQI"), _SENSITIVE_AVOID
    ),
    Category(5, 300, "#99004C", Message("Heavily polluted", context="China AQI"), _SENSITIVE_INDOORS),
    Category(6, inf, "#7E0023", Message("Severely polluted", context="China AQI"), _ALL_INDOORS),
)

# These are from EPA-454/B-24-002, of May 2024.
UNITED_STATES = (
    Category(1, 50, "#00E400", Message("Good", context="US AQI"), _NO_PRECAUTION),
    Category(2, 100, "#FFFF00", Message("Moderate", context="US AQI"), _VERY_SENSITIVE_CUT_DOWN),
    Category(
        3, 150, "#FF7E00", Message("Unhealthy for Sensitive Groups", context="US AQI"), _SENSITIVE_CUT_DOWN
    ),
    Category(4, 200, "#FF0000", Message("Unhealthy", context="US AQI"), _SENSITIVE_AVOID),
    Category(5, 300, "#8F3F97", Message("Very Unhealthy", context="US AQI"), _SENSITIVE_INDOORS),
    Category(6, inf, "#7E0023", Message("Hazardous", context="US AQI"), _ALL_INDOORS),
)

# The European index is the level itself. Its colours have not been checked against a publication of the
# European Environment Agency.
EUROPE = (
    Category(1, 1, "#50F0E6", Message("Good", context="European AQI"), _NO_PRECAUTION),
    Category(2, 2, "#50CCAA", Message("Fair", context="European AQI"), _NO_PRECAUTION),
    Category(3, 3, "#F0E641", Message("Moderate", context="European AQI"), _VERY_SENSITIVE_CUT_DOWN),
    Category(4, 4, "#FF5050", Message("Poor", context="European AQI"), _SENSITIVE_CUT_DOWN),
    Category(5, 5, "#960032", Message("Very poor", context="European AQI"), _SENSITIVE_AVOID),
    Category(6, inf, "#7D2181", Message("Extremely poor", context="European AQI"), _SENSITIVE_INDOORS),
)
