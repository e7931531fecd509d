"""The ingest service: messages in, one transaction, then receipts out."""

import logging
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from prometheus_client import Counter

from hazecast.protocol.mqtt_messages import ClockCheck, Receipt, TopicKind, topic
from hazecast.runtime.mqtt_client import MqttClient
from hazecast.runtime.systemd import Watchdog
from hazecast.settings.model import Settings
from hazecast.times import Clock, utc_now
from hazecast_ingest.mqtt.parse import Inbox
from hazecast_ingest.mqtt.writer import store_inbox
from hazecast_ingest.scheduler import chores
from hazecast_store.connect import open_database
from hazecast_store.db.engine import Database, StoreUnavailableError
from hazecast_store.tables import radio_commands

log = logging.getLogger(__name__)

POLL_EVERY_S = 0.3
RETRY_AFTER_S = 2.0
# The chores compute while this thread waits on sockets. By default it would get its turn only every 5 ms.
THREAD_SWITCH_S = 0.0005

_REPORTS = Counter("hazecast_ingest_reports", "Reports taken from the broker.", ["outcome"])
_OUTAGES = Counter("hazecast_ingest_store_failures", "Transactions that the database did not take.")


def run_ingest(settings: Settings, stop: threading.Event, clock: Clock = utc_now) -> None:
    sys.setswitchinterval(THREAD_SWITCH_S)
    # Every worker hears every status: a shared subscription gets no retained ones, and storing one twice is
    # harmless.
    share = f"$share/{settings.ingest_group}/" if settings.ingest_group else ""
    subscriptions = [share + topic("+", "reports"), topic("+", "replies"), topic("+", "status")]
    with (
        closing(open_database(settings)) as database,
        MqttClient(settings.broker, subscriptions, clock=clock) as link,
        ThreadPoolExecutor(8, "chores") as threads,
    ):
        others = [threads.submit(chore) for chore in chores(database, settings, stop, clock)]
        worker, watchdog = _Worker(database, link, clock), Watchdog()
        try:
            while not stop.is_set() and not any(each.done() for each in others):
                if not worker.turn():
                    stop.wait(RETRY_AFTER_S)
                watchdog.all_is_well()
        finally:
            stop.set()
        for each in others:
            each.result()  # if one failed, so does the process


class _Worker:
    def __init__(self, database: Database, link: MqttClient, clock: Clock) -> None:
        self._database, self._link, self._clock = database, link, clock
        self._relay_at_s = 0.0
        self._outage = False

    def turn(self) -> bool:
        """False if the database is away."""
        messages = self._link.receive(POLL_EVERY_S)
        inbox = Inbox(self._clock())
        for message in messages:
            inbox.take(message)
        for gateway_id, status, message in inbox.statuses:
            if status.sent_at and not message.retained:
                check = ClockCheck(sent_at=status.sent_at, received_at=message.received_at)
                self._publish(gateway_id, "receipts", Receipt(ids=[], clock=check).to_json())
        try:
            outcomes = store_inbox(self._database, inbox)
            for gateway_id, batches in inbox.receipts.items():
                for ids in filter(None, batches):
                    self._publish(gateway_id, "receipts", Receipt.model_construct(ids=ids).to_json())
            self._relay()
        except StoreUnavailableError as error:
            if not self._outage:
                log.error("%s Gateways keep their reports until it is back.", error)
            _OUTAGES.inc()
            self._outage = True
            return False
        for outcome, count in outcomes.items():
            _REPORTS.labels(outcome).inc(count)
        if self._outage and not inbox.is_empty:
            log.info("The database is back")
            self._outage = False
        return True

    def _relay(self) -> None:
        """A command is marked as relayed before it is sent, so it goes once or not at all."""
        if time.monotonic() < self._relay_at_s or not self._link.ready:
            return
        self._relay_at_s = time.monotonic() + POLL_EVERY_S
        with self._database.read() as connection:
            if not radio_commands.any_waiting(connection):
                return
        with self._database.write() as connection:
            claimed = radio_commands.claim(connection, self._clock())
        for gateway_id, command in claimed:
            self._publish(gateway_id, "commands", command.to_json())

    def _publish(self, gateway_id: str, channel: TopicKind, payload: str) -> None:
        self._link.publish(topic(gateway_id, channel), payload)
