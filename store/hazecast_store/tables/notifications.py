"""Which notice has reached which channel."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection, exists, insert, select, update

from hazecast_store.db.schema import alert_events, alerts, deliveries
from hazecast_store.tables.alerts import AlertEvent, happenings

# If the worker that claimed a notice dies, another may send it after this long.
LEASE = timedelta(minutes=3)
_TABLE = deliveries.c


class Delivery(NamedTuple):
    event_key: int
    channel: str
    attempts: int
    next_at: datetime | None
    delivered_at: datetime | None
    error: str | None


def any_due(connection: Connection, now: datetime) -> bool:
    return bool(
        connection.scalar(
            select(exists().where(~alert_events.c.queued) | exists().where(_TABLE.next_at <= now))
        )
    )


def unqueued(connection: Connection) -> list[AlertEvent]:
    return happenings(connection, ~alert_events.c.queued, limit=None)


def queue(connection: Connection, event_key: int, channels: Collection[str], now: datetime) -> None:
    for channel in channels:
        connection.execute(
            insert(deliveries).values(event_key=event_key, channel=channel, attempts=0, next_at=now)
        )
    connection.execute(update(alert_events).where(alert_events.c.key == event_key).values(queued=True))


def claim(
    connection: Connection, channels: Collection[str], now: datetime
) -> list[tuple[str, int, AlertEvent]]:
    """For each channel its next notice, with the attempts so far.

    Warnings go before operational alerts, and the notices of one alert keep their order.
    """
    removed = _TABLE.next_at.is_not(None), _TABLE.channel.not_in(channels)
    connection.execute(
        update(deliveries).where(*removed).values(next_at=None, error="the channel was removed")
    )
    query = (
        select(deliveries, alert_events.c.alert_key, alerts.c.kind)
        .select_from(deliveries.join(alert_events).join(alerts))
        .where(_TABLE.next_at.is_not(None))
    )
    rows = connection.execute(query.order_by(_TABLE.event_key.desc())).all()
    firsts = {(row.channel, row.alert_key): row for row in rows}.values()
    due = sorted(
        (row for row in firsts if row.next_at <= now), key=lambda row: (row.kind == "warning", -row.event_key)
    )
    claimed = []
    for channel, row in {row.channel: row for row in due}.items():
        own = _TABLE.event_key == row.event_key, _TABLE.channel == channel
        connection.execute(
            update(deliveries).where(*own).values(next_at=now + LEASE, attempts=row.attempts + 1)
        )
        claimed.append(
            (channel, row.attempts, happenings(connection, alert_events.c.key == row.event_key)[0])
        )
    return claimed


def settle(
    connection: Connection,
    event_key: int,
    channel: str,
    now: datetime,
    error: str | None,
    next_at: datetime | None,
) -> None:
    values = {"error": error, "next_at": next_at, "delivered_at": None if error else now}
    connection.execute(
        update(deliveries).where(_TABLE.event_key == event_key, _TABLE.channel == channel).values(values)
    )


def newest(connection: Connection, limit: int) -> list[Delivery]:
    query = select(deliveries).order_by(_TABLE.event_key.desc(), _TABLE.channel).limit(limit)
    return [Delivery(*row) for row in connection.execute(query)]


def failing(connection: Connection) -> list[Delivery]:
    """Those that have failed and are being tried again, oldest first."""
    query = select(deliveries).where(_TABLE.next_at.is_not(None), _TABLE.error.is_not(None))
    return [Delivery(*row) for row in connection.execute(query.order_by(_TABLE.event_key))]
