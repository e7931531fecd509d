"""Warnings and operational alerts: what one is, and when it is raised, updated and cleared. No I/O."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, NamedTuple, TypeAlias, get_args

from pydantic import AwareDatetime, BaseModel, ConfigDict

from hazecast.times import DAY

AlertKind: TypeAlias = Literal["warning", "operational"]
# From the mildest. Operational alerts are all "notice".
AlertLevel: TypeAlias = Literal["notice", "yellow", "orange", "red"]
EventKind: TypeAlias = Literal[
    "raised", "updated", "cleared", "confirmed", "dismissed", "withdrawn", "expiring", "expired"
]
AlertState: TypeAlias = Literal["open", "proposed", "confirmed", "dismissed", "easing", "ended", "cleared"]
LEVELS: tuple[AlertLevel, ...] = get_args(AlertLevel)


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
    level: AlertLevel
    text: str
    text_zh: str
    onset: AwareDatetime | None = None
    until: AwareDatetime | None = None
    probability: float | None = None
    """That of the least likely period that the rule needs, so an upper bound. Null if uncalibrated."""
    evidence: list[PeriodEvidence] = []
    model: str | None = None
    simulated: bool = False

    def is_over(self, now: datetime) -> bool:
        return self.until is not None and self.until <= now


class Subject(NamedTuple):
    rule: str
    # A station, a node, a gateway or a model. Empty for the city.
    of: str = ""


@dataclass(frozen=True)
class Alert:
    key: int
    kind: AlertKind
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
    dismissed_level: AlertLevel | None


class Transition(NamedTuple):
    cause: Cause
    easing_since: datetime | None = None
    # None for a change that nobody needs to hear of.
    event: EventKind | None = None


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


def in_force(alert: Alert, now: datetime) -> Cause | None:
    """What a person confirmed, until it runs out or is withdrawn, whatever the rules have found since."""
    return alert.public if alert.public and alert.public.until and alert.public.until > now else None


def needs_renewal(alert: Alert, now: datetime) -> bool:
    """The public warning is in its last day or hour, and the episode lasts longer."""
    cause, public = alert.cause, alert.public
    if alert.closed_at or alert.easing_since or not (public and public.until and cause.until):
        return False
    period = cause.evidence[-1].end - cause.evidence[-1].start if cause.evidence else DAY
    return cause.until > max(public.until, now) and public.until - now <= period


def state_of(alert: Alert, now: datetime) -> AlertState:
    """Only `proposed` waits for a person."""
    if alert.closed_at or alert.kind == "operational":
        return "cleared" if alert.closed_at else "open"
    if alert.cause.is_over(now):
        return "ended"
    if alert.easing_since:
        return "easing"
    public = in_force(alert, now)
    if public and public.level == alert.cause.level and not needs_renewal(alert, now):
        return "confirmed"
    return "dismissed" if alert.dismissed_level == alert.cause.level else "proposed"
