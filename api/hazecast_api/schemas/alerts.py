"""The replies and bodies of the routes for warnings and operational alerts."""

from pydantic import Field

from hazecast.alerts.levels import AlertLevel
from hazecast.alerts.lifecycle import Decision
from hazecast.alerts.summaries import AlertSummary, CauseSummary
from hazecast_api.schemas.common import Body, Reply


class PublicWarning(CauseSummary):
    """A warning in force, as a person confirmed it."""

    id: int
    rule: str
    station: str | None
    """Null for the city and for a district."""
    district: str | None
    """Null for the city and for a station."""


class Warnings(Reply):
    """The warnings in force, newest first."""

    warnings: list[PublicWarning]
    notice: str


class AlertReply(AlertSummary):
    """A proposed warning or an operational alert, with its state."""


class Alerts(Reply):
    """One page of proposed warnings or of operational alerts, newest first."""

    alerts: list[AlertReply]
    next_cursor: str | None


class PostedDecision(Body):
    """A person's decision on a warning."""

    decision: Decision
    level: AlertLevel | None = Field(None, examples=["orange"])
    """The level that you saw. If the proposal has changed since, nothing is decided."""
