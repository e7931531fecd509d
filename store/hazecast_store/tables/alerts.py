"""Warnings and operational alerts, with the history of each. Writers hold the "alerts" lock."""

from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, insert, select, update

from hazecast.alerts.lifecycle import (
    Alert,
    AlertKind,
    AlertLevel,
    Cause,
    EventKind,
    Subject,
    advance,
    in_force,
    needs_renewal,
    state_of,
)
from hazecast.errors import HazecastError
from hazecast_store.db.schema import alert_events, alerts
from hazecast_store.tables import audit_log

Decision = Literal["confirm", "dismiss", "withdraw"]


class UnknownAlertError(HazecastError):
    pass


class DecisionError(HazecastError):
    """The warning is not in the state that the decision was made for."""


class AlertEvent(NamedTuple):
    key: int
    alert: Alert
    at: datetime
    event: EventKind
    cause: Cause
    author: str | None


def current(connection: Connection, kind: AlertKind | None = None) -> list[Alert]:
    return _alerts(connection, alerts.c.closed_at.is_(None), *([alerts.c.kind == kind] if kind else []))


def page(
    connection: Connection, kind: AlertKind, limit: int, before_key: int | None, *, cleared: bool
) -> list[Alert]:
    """Newest first."""
    before = ([] if before_key is None else [alerts.c.key < before_key]) + (
        [] if cleared else [alerts.c.closed_at.is_(None)]
    )
    return _alerts(connection, alerts.c.kind == kind, *before, limit=limit)


def published(connection: Connection, now: datetime) -> list[Alert]:
    return [alert for alert in _alerts(connection, alerts.c.public.is_not(None)) if in_force(alert, now)]


def reconcile(
    connection: Connection,
    kind: AlertKind,
    found: Mapping[Subject, Cause],
    was_judged: Callable[[Subject], bool],
    now: datetime,
    hold: timedelta,
) -> None:
    """Brings the open alerts in line with the findings. One whose subject was not judged stays as it is."""
    standing = {Subject(alert.rule, alert.subject): alert for alert in current(connection, kind)}
    # One that has cleared but is still public is taken up again, so that two levels never stand at once.
    public = {
        Subject(each.rule, each.subject): each for each in published(connection, now) if each.kind == kind
    }
    for subject in sorted(found.keys() | set(filter(was_judged, standing))):
        alert = standing.get(subject)
        if not (change := advance(alert, found.get(subject), now, hold)):
            continue
        values: dict[str, Any] = {
            "cause": change.cause.model_dump_json(),
            "easing_since": change.easing_since,
        }
        values |= {"updated_at": now, "closed_at": now if change.event == "cleared" else None}
        if change.event:  # a dismissal holds only for the level that the person saw
            values["dismissed_level"] = None
        if known := alert or public.get(subject):
            key = known.key
            connection.execute(update(alerts).where(alerts.c.key == key).values(values))
        else:
            values |= {"kind": kind, "rule": subject.rule, "subject": subject.of, "raised_at": now}
            key = connection.execute(insert(alerts).values(values).returning(alerts.c.key)).scalar_one()
        if change.event:
            _record(connection, key, change.event, change.cause, now, None)


def expire(connection: Connection, now: datetime) -> None:
    """Asks once for a public warning to be renewed in time, and ends one that has run out."""
    for alert in _alerts(connection, alerts.c.public.is_not(None)):
        if needs_renewal(alert, now):
            told = alert_events.c.alert_key == alert.key, alert_events.c.event.in_(("confirmed", "expiring"))
            if happenings(connection, *told, limit=1)[0].event == "confirmed":
                _record(connection, alert.key, "expiring", alert.cause, now, None)
        if alert.public and alert.public.is_over(now):
            connection.execute(update(alerts).where(alerts.c.key == alert.key).values(public=None))
            _record(connection, alert.key, "expired", alert.public, now, None)


def decide(
    connection: Connection, key: int, decision: Decision, level: AlertLevel | None, author: str, now: datetime
) -> Alert:
    """`level` is the one that the person saw, so that nobody confirms what has changed under them.

    A decision that stands already changes nothing, and nobody hears of it again.
    """
    found = _alerts(connection, alerts.c.key == key, alerts.c.kind == "warning") if 0 < key < 2**31 else []
    if not found:
        raise UnknownAlertError(f"There is no warning {key}. `hazecast warnings list` shows them.")
    alert, values = found[0], dict[str, str | None]()
    cause, public, state = alert.cause, in_force(alert, now), state_of(alert, now)
    if decision == "withdraw":
        if public is None:
            raise DecisionError(f"Warning {key} is not public, so there is nothing to withdraw.")
        values, cause = {"public": None, "dismissed_level": cause.level}, public
    elif state in ("cleared", "ended"):
        raise DecisionError(f"Warning {key} is over. Look at the current proposals.")
    elif level not in (None, cause.level):
        raise DecisionError(f"Warning {key} is {cause.level} now, not {level}. Look at it again.")
    elif decision == "dismiss":
        if alert.dismissed_level == cause.level:
            return alert
        values = {"dismissed_level": cause.level}
    elif state == "easing":
        raise DecisionError(
            f"The rules no longer find warning {key} {cause.level}. Wait until it is lowered or holds again."
        )
    elif public and (public.level, public.until, public.text) == (cause.level, cause.until, cause.text):
        return alert
    else:
        values = {"public": cause.model_dump_json(), "dismissed_level": None}
    connection.execute(update(alerts).where(alerts.c.key == key).values(values))
    events: dict[Decision, EventKind] = {
        "confirm": "confirmed",
        "dismiss": "dismissed",
        "withdraw": "withdrawn",
    }
    _record(connection, key, events[decision], cause, now, author)
    verb = audit_log.DISMISSAL if decision == "dismiss" else f"{events[decision]} the warning"
    audit_log.record(connection, author, f"{verb} {key} ({cause.level})", now)
    return _alerts(connection, alerts.c.key == key)[0]


def happenings(
    connection: Connection, *conditions: ColumnElement[bool], limit: int | None = 1000
) -> list[AlertEvent]:
    """The newest, oldest first."""
    query = select(alert_events).where(*conditions).order_by(alert_events.c.key.desc()).limit(limit)
    rows = connection.execute(query).all()
    owners = {
        alert.key: alert for alert in _alerts(connection, alerts.c.key.in_({row.alert_key for row in rows}))
    }
    return [
        AlertEvent(
            row.key,
            owners[row.alert_key],
            row.at,
            row.event,
            Cause.model_validate_json(row.cause),
            row.author,
        )
        for row in reversed(rows)
    ]


def publications(connection: Connection) -> list[AlertEvent]:
    return happenings(connection, alert_events.c.event.in_(("confirmed", "withdrawn")), limit=200)


def _record(
    connection: Connection, key: int, event: EventKind, cause: Cause, now: datetime, author: str | None
) -> None:
    values = {"alert_key": key, "at": now, "event": event, "author": author, "queued": False}
    connection.execute(insert(alert_events).values(cause=cause.model_dump_json(), **values))


def _alerts(
    connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None
) -> list[Alert]:
    query = select(alerts).where(*conditions).order_by(alerts.c.key.desc()).limit(limit)
    return [
        Alert(
            **{
                **row,
                **{name: row[name] and Cause.model_validate_json(row[name]) for name in ("cause", "public")},
            }
        )
        for row in connection.execute(query).mappings()
    ]
