"""Air-quality indices in exact decimal arithmetic. docs/aqi.md gives the rules and their sources."""

from datetime import UTC, datetime
from typing import Literal, TypeAlias

from hazecast.aqi.china import China2012, China2026
from hazecast.aqi.europe import Europe2024
from hazecast.aqi.standard import Standard, StandardName
from hazecast.aqi.united_states import UnitedStates2024

# "cn" is the Chinese edition in force at the time of the data.
StandardChoice: TypeAlias = Literal["cn", StandardName]

STANDARDS: dict[StandardName, Standard] = {
    standard.name: standard for standard in (China2012(), China2026(), UnitedStates2024(), Europe2024())
}

# 2026-03-01 00:00 in Beijing. CNEMC's hour that ended then was the last under the old table.
CHINA_2026_FROM = datetime(2026, 2, 28, 16, tzinfo=UTC)


def standard_for(choice: StandardChoice, start: datetime) -> Standard:
    """The standard for the hour or day that begins at `start`."""
    if choice == "cn":
        return STANDARDS["cn-2026" if start >= CHINA_2026_FROM else "cn-2012"]
    return STANDARDS[choice]
