"""Why a value is in doubt, and the checks that need only one reading. docs/quality.md gives the limits."""

from collections.abc import Mapping
from typing import Literal, TypeAlias

from hazecast.measurements.quantities import POSSIBLE_RANGE, Quantity, Values

# A reference instrument, or a cheap sensor.
Grade: TypeAlias = Literal["reference", "sensor"]
# What an hourly value rests on, the best first.
Basis: TypeAlias = Literal["reference", "calibrated", "raw"]

Flag: TypeAlias = Literal[
    "incomplete", "out_of_range", "sentinel", "saturated", "source", "conflict", "maintenance", "outlier",
    "stuck", "spike", "pm25_above_pm10", "neighbours", "tenfold", "operator", "cleared",
]  # fmt: skip
Flags: TypeAlias = Mapping[Quantity, Flag]

# Decided from the series of hourly values, and decided again whenever that changes.
SERIES_FLAGS: tuple[Flag, ...] = ("stuck", "spike", "pm25_above_pm10", "neighbours", "tenfold", "operator")
# A check on a series reads at most this far to either side, so its flag is known this much later at most.
REACH_HOURS = 24
# These are no measurements, so no mean of them is shown.
NOT_NUMBERS: tuple[Flag, ...] = ("out_of_range", "sentinel")
# A person should look at the sensor.
NEED_A_VISIT: tuple[Flag, ...] = ("saturated", "stuck", "tenfold", "out_of_range", "sentinel")

# What loggers write for "no reading".
SENTINELS = frozenset({-99, -999, -999.9, -9999, -99999, 9999, 65535, 99999})
# The SDS011 stops at these. Plantower's sensors are specified no further.
_FULL_SCALE: dict[Quantity, float] = {"pm25": 999.9, "pm10": 1999.9}


def reading_flags(values: Values, grade: Grade) -> dict[Quantity, Flag]:
    flags: dict[Quantity, Flag] = {}
    for quantity, value in values.items():
        low, high = POSSIBLE_RANGE[quantity]
        if value in SENTINELS:
            flags[quantity] = "sentinel"
        elif not low <= value <= high:
            flags[quantity] = "out_of_range"
        elif quantity in _FULL_SCALE and grade == "sensor" and value >= _FULL_SCALE[quantity]:
            flags[quantity] = "saturated"
    return flags
