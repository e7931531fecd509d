"""The hold that keeps a restored copy from sending anything until its operator says so.

A copy for a trial would otherwise warn the real public, and use up the real quota for weather. Whatever goes
out by itself asks `is_held` first.
"""

from datetime import datetime, timedelta

from sqlalchemy import Connection

from hazecast.alerts.operational_rules import OperationalRule
from hazecast.alerts.reasons import SendingHeld
from hazecast.i18n.catalog import ENGLISH
from hazecast_store.services import alerts
from hazecast_store.services.context import Actor
from hazecast_store.tables import audit_log, sending_holds

HELD_NOTICE = SendingHeld().describe(ENGLISH)


def hold(connection: Connection, now: datetime) -> None:
    """Stop all sending from a database that has just been restored."""
    sending_holds.put(connection, now)


def is_held(connection: Connection) -> bool:
    """Tell whether this is a restored copy that must not send."""
    return sending_holds.restored_at(connection) is not None


def resume(connection: Connection, actor: Actor) -> bool:
    """Let a restored copy send, and return whether it was held. It needs the "alerts" lock."""
    if not sending_holds.remove(connection):
        return False
    alerts.record_findings(
        connection,
        "operational",
        {},
        actor.now,
        was_judged=lambda subject: subject.rule == OperationalRule.SENDING_HELD,
        hold=timedelta(0),
    )
    audit_log.record(connection, actor.name, "let the restored copy send", actor.now)
    return True
