"""Units that a table states elsewhere than in its headings: in a title, or in a column that all share."""

import re
import unicodedata
from collections.abc import Iterable

from hazecast.quantities import POLLUTANTS, Quantity
from hazecast_ingest.files.table import CONCENTRATION_UNIT, key_of
from hazecast_ingest.files.vocabulary import QUANTITY_BY_KEY

# In place of a unit, where a title has several and does not make clear whose each is.
UNCLEAR = "?"
_NAME = r"pm ?2[._]?5|pm ?10|so2|no2|o3|co|细颗粒物|可吸入颗粒物|二氧化硫|二氧化氮|一氧化碳|臭氧"
_TOKEN = re.compile(rf"(?<![a-z])(?:(?P<unit>{CONCENTRATION_UNIT})|(?P<name>{_NAME}))(?![a-z\d])")
# What may stand between a pollutant and its own unit, and between two that share one.
_LINK = re.compile(r"(?:[\s:=(\[、/&和及与为是的均]|浓度|单位|(?:in|is|are|and|units?)\b)*")


def shared_unit(quantity: Quantity, unit: str) -> str | None:
    """What a unit that is stated for a whole table settles for one of its quantities."""
    text = unicodedata.normalize("NFKC", unit).strip().casefold()
    if quantity not in POLLUTANTS or not re.fullmatch(CONCENTRATION_UNIT, text):
        return None
    if quantity in ("pm25", "pm10") and text.startswith("pp"):
        return None
    # A table that says µg/m³ or ppb of itself very often has its CO in mg/m³ or ppm all the same.
    return None if quantity == "co" and not text.startswith(("mg", "毫克", "ppm")) else unit


def title_units(lines: Iterable[str]) -> dict[Quantity, str]:
    """From lines such as "单位：μg/m³（CO为mg/m³）" and "NO2 and O3 in ppb"."""
    own: dict[Quantity, str] = {}
    general: list[str] = []
    excepted: set[Quantity] = set()
    for line in lines:
        text = unicodedata.normalize("NFKC", line).casefold()
        named: list[Quantity] = []
        end = 0
        for token in _TOKEN.finditer(text):
            gap, end = text[end : token.start()], token.end()
            is_linked = _LINK.fullmatch(gap.strip(", ") if token["name"] else gap)
            if token["name"]:
                named = [*(named if is_linked else []), QUANTITY_BY_KEY[key_of(token["name"])]]
                if re.search(r"除|except", gap) or text[end:].startswith("除外"):
                    excepted.add(named[-1])
            elif named and is_linked:
                own, named = own | dict.fromkeys(named, token["unit"]), []
            else:
                general, named = [*general, token["unit"]], []
    if len(set(general)) > 1:
        return dict.fromkeys(POLLUTANTS, UNCLEAR) | own
    shared = {name: shared_unit(name, general[0]) for name in POLLUTANTS if general}
    found: dict[Quantity, str] = {name: unit for name, unit in shared.items() if unit}
    return found | dict.fromkeys(excepted if general else (), UNCLEAR) | own
