"""Units that a table states elsewhere than in its headings: in a title, or in a column that all share."""

import re
import unicodedata
from collections.abc import Iterable

from hazecast.measurements.quantities import AMBIENT, POLLUTANTS, Quantity
from hazecast.measurements.units import is_unit_of
from hazecast_ingest.files.columns.header_names import QUANTITY_BY_KEY
from hazecast_ingest.files.formats.csv_table import CONCENTRATION_UNIT, key_of

# In place of a unit, where a title has several and does not make clear whose each is.
UNCLEAR = "?"
_NAME = r"pm ?2[._]?5|pm ?10|so2|no2|o3|co|细颗粒物|可吸入颗粒物|二氧化硫|二氧化氮|一氧化碳|臭氧"
_TOKEN = re.compile(rf"(?<![a-z])(?:(?P<unit>{CONCENTRATION_UNIT})|(?P<name>{_NAME}))(?![a-z\d])")
# What may stand between a pollutant and its own unit, and between two that share one.
_LINK = re.compile(
    r"(?:[\s:=(\[、/&和及与为是的均以]|浓度|单位"
    r"|(?:in|is|are|and|units?|concentrations?|values|measured|given|reported|expressed)\b)*"
)
# Between a pollutant and a unit, these say that the unit is the whole table's.
_FOR_ALL = re.compile(r"单位|其他|其余|\b(?:units?|others?|rest|all)\b")
_WEATHER_UNIT = re.compile(r"(?<![a-z])(?:°[cf]|km/h|m/s|mph|knots|[hk]pa|mmhg)(?![a-z])")


def shared_unit(quantity: Quantity, unit: str, sharing: Iterable[Quantity]) -> str | None:
    """What a unit that is stated for several quantities settles for one of them.

    One that fits none of them is passed on, to be refused.
    """
    if not is_unit_of(quantity, unit):
        return None if any(is_unit_of(each, unit) for each in sharing) else unit
    # A table that says µg/m³ or ppb of itself very often has its CO in mg/m³ or ppm all the same.
    text = unicodedata.normalize("NFKC", unit).strip().casefold()
    return None if quantity == "co" and not text.startswith(("mg", "毫克", "ppm")) else unit


def title_units(lines: Iterable[str]) -> dict[Quantity, str]:
    """From lines such as "单位：μg/m³（CO为mg/m³）" and "NO2 and O3 in ppb"."""
    texts = [unicodedata.normalize("NFKC", line).casefold() for line in lines]
    return _pollutant_units(texts) | _weather_units(texts)


def _pollutant_units(texts: Iterable[str]) -> dict[Quantity, str]:
    own: dict[Quantity, str] = {}
    general: list[str] = []
    excepted: set[Quantity] = set()
    # Named near a unit in a way that we do not understand, as in "ppb for NO2". It may be theirs alone.
    loose: set[Quantity] = set()
    for text in texts:
        named: list[Quantity] = []
        end, earlier = 0, len(general)
        for token in _TOKEN.finditer(text):
            gap, end = text[end : token.start()], token.end()
            is_linked = _LINK.fullmatch(gap.strip(", ") if token["name"] else gap)
            if token["name"]:
                named = [*(named if is_linked else []), QUANTITY_BY_KEY[key_of(token["name"])]]
                if re.search(r"除|except", gap) or text[end:].startswith("除外"):
                    excepted.add(named[-1])
                loose.update(named if len(general) > earlier else ())
            elif named and is_linked:
                own, named = own | dict.fromkeys(named, token["unit"]), []
            else:
                loose.update(() if _FOR_ALL.search(gap) else named)
                general, named = [*general, token["unit"]], []
    # Whosever µg/m³ is, the others are read in it too.
    is_open = loose - excepted - own.keys() and not general[0].startswith(("u", "μ", "微"))
    if is_open or len(set(general)) > 1:
        return dict.fromkeys(POLLUTANTS, UNCLEAR) | own
    shared = {name: shared_unit(name, general[0], POLLUTANTS) for name in POLLUTANTS if general}
    found: dict[Quantity, str] = {name: unit for name, unit in shared.items() if unit}
    return found | dict.fromkeys(excepted if general else (), UNCLEAR) | own


def _weather_units(texts: Iterable[str]) -> dict[Quantity, str]:
    """Each of these units fits one kind of quantity, so it needs no name beside it."""
    stated = {unit for text in texts for unit in _WEATHER_UNIT.findall(text)}
    fitting = {name: [unit for unit in stated if is_unit_of(name, unit)] for name in AMBIENT}
    return {name: units[0] if len(units) == 1 else UNCLEAR for name, units in fitting.items() if units}
