"""Public warnings, the proposals behind them, and operational alerts."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Query, Request, Response
from pydantic import AwareDatetime, Field, TypeAdapter

from hazecast.alerts.lifecycle import Alert, AlertKind, AlertLevel, AlertState, Cause, in_force, state_of
from hazecast_api.auth import NETWORK, READ, Officer, needs
from hazecast_api.context import Context
from hazecast_api.dependencies import RequestContext
from hazecast_api.errors import ProblemError
from hazecast_api.formats import cap
from hazecast_api.pagination import Cursor, cursor_at, place_of
from hazecast_api.schemas.common import Body, Reply
from hazecast_store.tables import alerts
from hazecast_store.tables.alerts import Decision

router = APIRouter(tags=["warnings"])

_KEY: TypeAdapter[int] = TypeAdapter(Annotated[int, Field(ge=0, lt=2**31)])
_Id = Annotated[int, Path(ge=1, lt=2**31)]
_Limit = Annotated[int, Query(ge=1, le=1000)]


class PublicWarning(Cause):
    id: int
    rule: str
    station: str | None
    """Null for the city."""


class Warnings(Reply):
    warnings: list[PublicWarning]
    notice: str


class AlertReply(Cause):
    id: int
    rule: str
    subject: str | None
    state: AlertState
    """Only `proposed` waits for a decision. A warning is so again when its level changes, or when the public
    one is about to run out before the episode does."""
    public_level: AlertLevel | None
    easing_since: AwareDatetime | None
    """The rules have found less since then. After six hours of that it is lowered or cleared."""
    raised_at: AwareDatetime
    closed_at: AwareDatetime | None


class Alerts(Reply):
    alerts: list[AlertReply]
    next_cursor: str | None


class PostedDecision(Body):
    decision: Decision
    level: AlertLevel | None = Field(None, examples=["orange"])
    """The level that you saw. If the proposal has changed since, nothing is decided."""


def alert_reply(alert: Alert, context: Context) -> AlertReply:
    public = in_force(alert, context.now)
    return AlertReply(
        id=alert.key,
        rule=alert.rule,
        subject=alert.subject or None,
        state=state_of(alert, context.now),
        public_level=public.level if public else None,
        easing_since=alert.easing_since and context.local(alert.easing_since),
        raised_at=context.local(alert.raised_at),
        closed_at=alert.closed_at and context.local(alert.closed_at),
        **dict(alert.cause),
    )


def _listed(context: Context, kind: AlertKind, cleared: bool, limit: int, cursor: str | None) -> Alerts:
    before = place_of(cursor, _KEY) if cursor else None
    found = alerts.page(context.connection, kind, limit + 1, before, cleared=cleared)
    more = cursor_at(found[limit - 1].key) if len(found) > limit else None
    return Alerts(alerts=[alert_reply(each, context) for each in found[:limit]], next_cursor=more)


@router.get("/warnings", dependencies=[READ])
def public_warnings(context: RequestContext) -> Warnings:
    """Those in force. Each was confirmed by a person, and is shown as it was then."""
    found = [
        PublicWarning(id=each.key, rule=each.rule, station=each.subject or None, **dict(each.public))
        for each in alerts.published(context.connection, context.now)
        if each.public
    ]
    return Warnings(warnings=found, notice=context.settings.notice)


@router.get("/warnings/proposals", dependencies=[Depends(needs("warnings"))])
def proposals(
    context: RequestContext, cleared: bool = False, limit: _Limit = 100, cursor: Cursor = None
) -> Alerts:
    """What the rules have found, newest first. Needs the scope `warnings`."""
    return _listed(context, "warning", cleared, limit, cursor)


@router.post("/warnings/{warning_id}/decision")
def decide(warning_id: _Id, body: PostedDecision, request: Request, by: Officer) -> AlertReply:
    """`confirm` makes a proposal public, and `withdraw` lifts it. Needs the scope `warnings`."""
    state = request.app.state
    with state.database.write(lock="alerts") as connection:
        alert = alerts.decide(connection, warning_id, body.decision, body.level, *by)
        return alert_reply(alert, Context(connection, state.settings, by.now, state.settings.standard))


def _xml(media_type: str) -> dict[str, Any]:
    return {
        "dependencies": [READ],
        "response_class": Response,
        "responses": {200: {"content": {media_type: {}}}},
    }


@router.get("/warnings/feed", **_xml(cap.ATOM))
def feed(context: RequestContext, request: Request) -> Response:
    """An Atom feed of CAP 1.2 messages: for each public warning, the latest, until it has run out."""
    published = alerts.publications(context.connection)
    return Response(
        cap.feed(published, context, str(request.url_for("feed")).removesuffix("feed")), media_type=cap.ATOM
    )


@router.get("/warnings/cap/{message_id}", **_xml(cap.CAP))
def cap_message(context: RequestContext, message_id: _Id) -> Response:
    published = alerts.publications(context.connection)
    if not (found := [each for each in published if each.key == message_id]):
        raise ProblemError(404, "unknown_warning", "There is no such message. /v1/warnings/feed lists them.")
    return Response(cap.message(found[0], published, context), media_type=cap.CAP)


@router.get("/alerts", dependencies=[NETWORK], tags=["network"])
def operational_alerts(
    context: RequestContext, cleared: bool = False, limit: _Limit = 100, cursor: Cursor = None
) -> Alerts:
    """Silent gateways and nodes, low batteries, drift, failed training and stale forecasts.

    Needs `network`.
    """
    return _listed(context, "operational", cleared, limit, cursor)
