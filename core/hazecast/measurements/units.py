"""Conversion from the units found in files to each quantity's own unit."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

from hazecast.errors import HazecastError
from hazecast.measurements.quantities import UNITS, Quantity

# Molar mass over 24.465 L/mol: 25 °C and 101.325 kPa, the reference state of China and the US.
# In µg/m³ per ppb, which is also mg/m³ per ppm.
MASS_PER_VOLUME: dict[Quantity, Decimal] = {
    "so2": Decimal("2.619"),
    "no2": Decimal("1.880"),
    "o3": Decimal("1.962"),
    "co": Decimal("1.145"),
}


@dataclass(frozen=True)
class Conversion:
    factor: Decimal = Decimal(1)
    offset: Decimal = Decimal(0)

    def apply(self, value: Decimal) -> Decimal:
        return (value + self.offset) * self.factor


_SAME = Conversion()
_OTHER_SPELLINGS: dict[str, dict[str, Conversion]] = {
    "°C": {"c": _SAME, "degc": _SAME, "摄氏度": _SAME, "f": Conversion(Decimal(5) / 9, Decimal(-32))},
    "%": {"%": _SAME, "%rh": _SAME},
    "hPa": {
        "hpa": _SAME,
        "mbar": _SAME,
        "kpa": Conversion(Decimal(10)),
        "pa": Conversion(Decimal("0.01")),
        "mmhg": Conversion(Decimal("1.33322")),
        "百帕": _SAME,
    },
    "m/s": {
        "m/s": _SAME,
        "m/sec": _SAME,
        "ms-1": _SAME,
        "米/秒": _SAME,
        "km/h": Conversion(1 / Decimal("3.6")),
        "mph": Conversion(Decimal("0.44704")),
        "knots": Conversion(Decimal(1852) / 3600),
    },
    "°": {"": _SAME, "deg": _SAME, "degrees": _SAME, "度": _SAME},
    "mm": {"mm": _SAME, "毫米": _SAME},
    "V": {"v": _SAME, "mv": Conversion(Decimal("0.001"))},
}


def conversion(quantity: Quantity, unit: str) -> Conversion:
    known = _units_of(quantity)
    try:
        return known[_plain(unit)]
    except KeyError:
        raise HazecastError(
            f"{unit!r} is not a unit of {quantity} that Hazecast knows. Use one of: "
            f"{', '.join(filter(None, known))}."
        ) from None


def is_unit_of(quantity: Quantity, unit: str) -> bool:
    return _plain(unit) in _units_of(quantity)


def _units_of(quantity: Quantity) -> dict[str, Conversion]:
    if UNITS[quantity] in _OTHER_SPELLINGS:
        return _OTHER_SPELLINGS[UNITS[quantity]]
    per_ug_m3 = Decimal("0.001") if UNITS[quantity] == "mg/m³" else Decimal(1)
    factors = {"ug/m3": per_ug_m3, "mg/m3": per_ug_m3 * 1000}
    if per_ppb := MASS_PER_VOLUME.get(quantity):
        factors |= {"ppb": per_ug_m3 * per_ppb, "ppm": per_ug_m3 * per_ppb * 1000}
    return {unit: Conversion(factor) for unit, factor in factors.items()}


def _plain(unit: str) -> str:
    text = unicodedata.normalize("NFKC", unit).casefold().replace("μ", "u")
    text = text.replace("微克", "ug").replace("毫克", "mg").replace("每", "/").replace("立方米", "m3")
    text = text.replace("ppbv", "ppb").replace("ppmv", "ppm")
    return re.sub(r"g_?m-?3", "g/m3", re.sub(r"[\s°^]", "", text))
