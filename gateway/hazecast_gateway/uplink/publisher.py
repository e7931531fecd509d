"""From the outbox to the broker, with receipts and commands coming back."""

import hashlib
import logging
import math
import threading
import time

from pydantic import ValidationError

from hazecast.protocol.mqtt_messages import GatewayStatus, Receipt
from hazecast.protocol.topics import TopicKind, split_topic, topic
from hazecast.runtime.mqtt_client import LastWill, MqttClient
from hazecast.runtime.mqtt_inbox import IncomingMessage
from hazecast.settings.model import Settings
from hazecast_gateway.clock.server_sync import ClockWait
from hazecast_gateway.clock.timestamps import is_set
from hazecast_gateway.outbox.queue import OutboxError
from hazecast_gateway.status import StatusReporter
from hazecast_gateway.uplink.in_flight import BATCH_REPORTS, Window
from hazecast_gateway.uplink.remote_commands import RemoteCommandRunner

log = logging.getLogger(__name__)

POLL_EVERY_S = 0.2
STATUS_EVERY_S = 10.0
WARN_AFTER_S = 30.0
ASK_TIME_EVERY_S = 1.0
_OFFLINE = GatewayStatus(online=False).to_json()


def _client_id(settings: Settings) -> str:
    """Fixed, so that the broker ends a dead connection when the next begins, and its will comes no later.

    The password is in it, so that no other gateway can take the id. Every broker allows 23 characters.
    """
    secret = f"{settings.gateway_id} {settings.broker.password}".encode()
    return f"hazecast{hashlib.sha256(secret).hexdigest()[:15]}"


class Uplink:
    def __init__(self, settings: Settings, health: StatusReporter, orders: RemoteCommandRunner) -> None:
        self._gateway_id, self._health, self._orders = settings.gateway_id, health, orders
        self._outbox, self._time = health.outbox, health.time
        subscriptions = [self._topic("receipts"), self._topic("commands")]
        will = LastWill(self._topic("status"), _OFFLINE)
        self._link = MqttClient(settings.broker, subscriptions, will, client_id=_client_id(settings))
        self._window, self._connections = Window(), 0
        self._clock_wait = ClockWait(settings.home_file("server-tells-time"))
        self._status_sent_s = -math.inf
        self._warn_at_s = math.inf
        self.turned_s = time.monotonic()

    def run(self, stop: threading.Event) -> None:
        with self._link as link:
            while not stop.is_set():
                messages = link.receive(POLL_EVERY_S)
                now_s = time.monotonic()
                if link.ready:
                    self._clock_wait.passed(now_s - self.turned_s, confirmed=self._time.now().confirmed)
                self.turned_s = now_s
                if link.ready and self._connections != link.connections:  # what was on its way may be gone
                    self._window, self._connections = Window(), link.connections
                    self._status_sent_s = -math.inf
                    self._clock_wait.reconnected()
                    self._orders.reconnected()
                try:
                    self._settle(messages, now_s)
                    self._send_reports(now_s)
                except OutboxError as error:  # the reports go again
                    self._note_fault(str(error)[:500])
                while not self._orders.replies.empty():
                    link.publish(self._topic("replies"), self._orders.replies.get().to_json())
                every_s = min(STATUS_EVERY_S, ASK_TIME_EVERY_S if self._clock_wait.is_urgent else math.inf)
                if link.ready and self._connections and now_s - self._status_sent_s >= every_s:
                    status = self._health.status(self._orders.connection)
                    link.publish(self._topic("status"), status.to_json(), retain=True)
                    self._status_sent_s = now_s
            link.publish(self._topic("status"), _OFFLINE, retain=True)

    def _settle(self, messages: list[IncomingMessage], now_s: float) -> None:
        receipted: set[str] = set()
        for message in messages:
            if (channel := split_topic(message.topic)[1]) == "commands":
                self._orders.take(message, self._time.now().at)
            if channel != "receipts":  # the embedded broker also hands back our own retained status
                continue
            try:
                receipt = Receipt.model_validate_json(message.payload)
            except ValidationError:
                log.warning("Ignored a message on %s that is not a receipt", message.topic)
                continue
            receipted.update(receipt.ids)
            if receipt.clock:
                self._time.hear(receipt.clock)
        if receipted:
            self._outbox.remove(receipted)
            self._note_fault(None)
            if not self._time.now().confirmed:
                self._clock_wait.receipted_unconfirmed()
        self._window.settle(receipted, now_s)
        if receipted or not self._outbox.waiting or not self._link.ready:
            self._warn_at_s = now_s + WARN_AFTER_S
        elif now_s > self._warn_at_s:
            log.warning(
                "No receipts, and %d reports wait. Check that ingest runs on this broker, and that the "
                "broker's user is this gateway's id.",
                self._outbox.waiting,
            )
            self._warn_at_s = math.inf

    def _send_reports(self, now_s: float) -> None:
        if not (self._link.ready and self._outbox.waiting):
            return
        now = self._time.now()
        if not now.confirmed and not (self._clock_wait.is_over and is_set(now.at)):
            return
        while self._window.has_room and len(on_the_way := self._window.ids) < self._outbox.waiting:
            if not (batch := self._outbox.newest(BATCH_REPORTS, on_the_way, now)):
                break
            self._link.publish(self._topic("reports"), f'{{"reports":[{",".join(batch.values())}]}}')
            self._window.sent(batch.keys(), now_s)

    def _note_fault(self, fault: str | None) -> None:
        if fault and fault != self._health.delivery_fault:
            log.error("Reports cannot be delivered. %s", fault)
        self._health.delivery_fault = fault

    def _topic(self, channel: TopicKind) -> str:
        return topic(self._gateway_id, channel)
