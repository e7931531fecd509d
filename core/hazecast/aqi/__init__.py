"""Air-quality indices in exact decimal arithmetic. docs/aqi.md gives the rules and their sources."""

from datetime import datetime
from typing import Literal, TypeAlias

from hazecast.aqi.china import EDITION_2026_FROM, China2012, China2026
from hazecast.aqi.europe import Europe2024
from hazecast.aqi.standard import Standard, StandardName
from hazecast.aqi.united_states import UnitedStates2024

# What a setting or a request may ask for. "cn" is the Chinese edition in force at the time of the data.
StandardChoice: TypeAlias = Literal["cn", StandardName]

STANDARDS: dict[StandardName, Standard] = {
    standard.name: standard for standard in (China2012(), China2026(), UnitedStates2024(), Europe2024())
}


def standard_for(choice: StandardChoice, start: datetime) -> Standard:
    """Return the standard for the hour or day that begins at `start`."""
    if choice != "cn":
        return STANDARDS[choice]
    if start >= EDITION_2026_FROM:
        return STANDARDS["cn-2026"]
    return STANDARDS["cn-2012"]
