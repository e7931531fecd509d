"""Warnings and operational alerts: what one is, and when it is raised, updated and cleared. No I/O."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, NamedTuple, TypeAlias, get_args

from pydantic import AwareDatetime, BaseModel, ConfigDict

Kind: TypeAlias = Literal["warning", "operational"]
# From the mildest. Operational alerts are all "notice".
Level: TypeAlias = Literal["notice", "yellow", "orange", "red"]
Event: TypeAlias = Literal["raised", "updated", "cleared", "confirmed", "dismissed", "withdrawn"]
LEVELS: tuple[Level, ...] = get_args(Level)


class _Model(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, frozen=True)


class PeriodEvidence(_Model):
    start: AwareDatetime
    end: AwareDatetime
    aqi: int
    forecast: bool
    aqi_without_worst: int | None
    """Without the station that adds most. It must meet the rule too."""
    probability: float | None
    """That the AQI is above the rule's threshold."""


class Cause(_Model):
    level: Level
    text: str
    text_zh: str
    onset: AwareDatetime | None = None
    until: AwareDatetime | None = None
    probability: float | None = None
    """That of the least likely period that the rule needs, so an upper bound. Null if uncalibrated."""
    evidence: list[PeriodEvidence] = []
    model: str | None = None
    simulated: bool = False


class Subject(NamedTuple):
    rule: str
    # A station, a node, a gateway or a model. Empty for the city.
    of: str = ""


@dataclass(frozen=True)
class Alert:
    key: int
    kind: Kind
    rule: str
    subject: str
    cause: Cause
    raised_at: datetime
    updated_at: datetime
    closed_at: datetime | None
    # Since when the findings have been milder than `cause`.
    easing_since: datetime | None
    # What a person confirmed. Nothing else is ever public.
    public: Cause | None
    dismissed_level: Level | None


class Transition(NamedTuple):
    cause: Cause
    easing_since: datetime | None = None
    # None for a change that nobody needs to hear of.
    event: Event | None = None


def advance(alert: Alert | None, found: Cause | None, now: datetime, hold: timedelta) -> Transition | None:
    """An alert rises at once, and falls only when the findings have stayed milder for `hold`."""
    if alert is None:
        return Transition(found, event="raised") if found else None
    rise = (LEVELS.index(found.level) if found else -1) - LEVELS.index(alert.cause.level)
    if found and rise >= 0:
        unchanged = found == alert.cause and alert.easing_since is None
        return None if unchanged else Transition(found, event="updated" if rise else None)
    if now - (alert.easing_since or now) >= hold:
        return Transition(found or alert.cause, event="updated" if found else "cleared")
    return None if alert.easing_since else Transition(alert.cause, now)
