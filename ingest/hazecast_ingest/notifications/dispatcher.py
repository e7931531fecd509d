"""Sending the notices that are due. They wait in the store, so a restart loses none."""

import logging
from datetime import datetime, timedelta

from prometheus_client import Counter

from hazecast.settings.model import Settings
from hazecast_ingest.notifications.messages import is_outdated, notice_of, topic_of
from hazecast_ingest.notifications.senders import DeliveryError, PartlyDeliveredError, send
from hazecast_store.db.engine import Database
from hazecast_store.tables import notifications

log = logging.getLogger(__name__)

# One notice to each channel at each turn. DingTalk and WeCom take 20 a minute.
TURN_EVERY_S = 3.5
FIRST_RETRY, LAST_RETRY, GIVE_UP_AFTER = timedelta(seconds=10), timedelta(minutes=15), timedelta(hours=48)

_SENT = Counter("hazecast_ingest_notices", "Attempts to send a notice.", ["channel", "outcome"])


def deliver_due(database: Database, settings: Settings, now: datetime) -> None:
    channels = {channel.name: channel for channel in settings.channels}
    with database.read() as connection:
        if not notifications.any_due(connection, now):
            return
    with database.write(lock="alerts") as connection:
        for happening in notifications.unqueued(connection):
            names = [name for name, channel in channels.items() if topic_of(happening) in channel.topics]
            notifications.queue(connection, happening.key, names, now)
        claimed = notifications.claim(connection, channels.keys(), now)
    for name, attempts, happening in claimed:
        error, next_at = None, None
        is_late = now - happening.at >= GIVE_UP_AFTER or is_outdated(happening, now)
        try:
            if is_late:
                raise DeliveryError("it was out of date before it could be sent")
            send(channels[name], notice_of(happening, settings, channels[name].language), now)
        except DeliveryError as failure:
            error = str(failure)
            if not (is_late or isinstance(failure, PartlyDeliveredError)):
                next_at = now + min(FIRST_RETRY * 2 ** min(attempts, 10), LAST_RETRY)
            log.error(
                "A notice to %s failed: %s. %s",
                name,
                error,
                "It is tried again." if next_at else "It is given up.",
            )
        _SENT.labels(name, "failed" if error else "sent").inc()
        with database.write() as connection:
            notifications.settle(connection, happening.key, name, now, error, next_at)
