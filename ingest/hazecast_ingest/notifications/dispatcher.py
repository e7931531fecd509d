"""Sending the notifications that are due, and recording how each attempt went."""

import logging
from datetime import datetime, timedelta

from prometheus_client import Counter

from hazecast.settings.model import Settings
from hazecast_ingest.notifications.messages import announces_ended_warning, compose
from hazecast_ingest.notifications.senders import DeliveryError, FinalDeliveryError, send
from hazecast_store.db.engine import Database
from hazecast_store.services import notifications
from hazecast_store.services.notifications import ClaimedDelivery

log = logging.getLogger(__name__)

# Each turn sends at most one notification to each channel. DingTalk and WeCom take 20 a minute.
TURN_EVERY_S = 3.5
GIVE_UP_AFTER = timedelta(hours=48)

_ATTEMPTS = Counter("hazecast_ingest_notices", "Attempts to send a notice.", ["channel", "outcome"])


def deliver_due(database: Database, settings: Settings, now: datetime) -> None:
    """Take one turn, in which each channel is sent its next notification if one is due."""
    with database.read() as connection:
        if not notifications.any_due(connection, now):
            return
    with database.write(lock="alerts") as connection:
        claimed = notifications.claim_due(connection, settings.channels, now)
    # No transaction is open while a channel is slow to answer.
    for delivery in claimed:
        try:
            _attempt(delivery, settings, now)
        except DeliveryError as error:
            _record_failure(database, delivery, error, now)
        else:
            _ATTEMPTS.labels(delivery.channel.name, "sent").inc()
            with database.write() as connection:
                notifications.record_success(connection, delivery, now)


def _attempt(delivery: ClaimedDelivery, settings: Settings, now: datetime) -> None:
    event = delivery.event
    if now - event.at >= GIVE_UP_AFTER or announces_ended_warning(event, now):
        raise FinalDeliveryError("it was out of date before it could be sent")
    send(delivery.channel, compose(event, settings, delivery.channel.language), now)


def _record_failure(
    database: Database, delivery: ClaimedDelivery, error: DeliveryError, now: datetime
) -> None:
    try_again = not isinstance(error, FinalDeliveryError)
    next_step = "It is tried again." if try_again else "It is given up."
    log.error("A notice to %s failed: %s. %s", delivery.channel.name, error, next_step)
    _ATTEMPTS.labels(delivery.channel.name, "failed").inc()
    with database.write() as connection:
        notifications.record_failure(connection, delivery, str(error), now, try_again=try_again)
