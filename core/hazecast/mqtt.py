"""The broker connection that the gateway and the ingest worker share.

Sessions are clean on purpose. Receipts make delivery safe, so nothing rests on the broker's memory.
"""

import logging
import queue
import threading
from collections.abc import Sequence
from contextlib import suppress
from types import TracebackType
from typing import NamedTuple, Self

from paho.mqtt.client import Client, ConnectFlags, DisconnectFlags, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from hazecast.settings import Broker

log = logging.getLogger(__name__)

KEEPALIVE_S = 15
MAX_RECONNECT_DELAY_S = 4
# Past these, messages are dropped. They come again, because no receipt answers them.
MAX_INCOMING_MESSAGES = 200
MAX_OUTGOING_MESSAGES = 50


class Incoming(NamedTuple):
    topic: str
    payload: bytes


class Link:
    """Connects and reconnects in the background. Its owner collects messages on its own thread."""

    def __init__(
        self, broker: Broker, subscriptions: Sequence[str], last_will: tuple[str, str] | None = None
    ) -> None:
        self._broker = broker
        self._subscriptions = [(name, 1) for name in subscriptions]
        self._inbox: queue.Queue[Incoming] = queue.Queue(MAX_INCOMING_MESSAGES)
        self._complaint = ""
        self._subscribed = threading.Event()
        self.connections = 0
        # Without a client id the broker picks one, so two processes never push each other out.
        client = self._client = Client(CallbackAPIVersion.VERSION2)
        client.max_queued_messages_set(MAX_OUTGOING_MESSAGES)
        client.reconnect_delay_set(1, MAX_RECONNECT_DELAY_S)
        if broker.username:
            client.username_pw_set(broker.username, broker.password)
        if broker.tls:
            client.tls_set()
        if last_will:
            client.will_set(*last_will, qos=1, retain=True)
        client.on_connect = self._on_connect
        client.on_subscribe = self._on_subscribe
        client.on_connect_fail = self._on_connect_fail
        client.on_disconnect = self._on_disconnect
        client.on_message = self._on_message
        self._thread = threading.Thread(
            target=client.loop_forever, kwargs={"retry_first_connection": True}, name="mqtt", daemon=True
        )

    def __enter__(self) -> Self:
        self._client.connect_async(self._broker.host, self._broker.port, KEEPALIVE_S)
        self._thread.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if kind is None:  # after a crash the socket just closes, and the broker sends the last will
            self._client.on_disconnect = None
            self._client.disconnect()
            self._thread.join(timeout=2)

    @property
    def ready(self) -> bool:
        """Connected and subscribed, so that an answer to what we publish can reach us."""
        return self._subscribed.is_set()

    def publish(self, topic: str, payload: str, *, retain: bool = False) -> None:
        if self.ready:
            self._client.publish(topic, payload, qos=1, retain=retain)

    def receive(self, timeout_s: float) -> list[Incoming]:
        """Everything that has arrived, waiting up to `timeout_s` for the first message."""
        if not self._thread.is_alive():
            raise RuntimeError("the MQTT thread has died")
        messages = []
        with suppress(queue.Empty):
            messages.append(self._inbox.get(timeout=timeout_s))
            messages += [self._inbox.get_nowait() for _ in range(self._inbox.qsize())]
        return messages

    def _on_connect(
        self, client: Client, _: None, flags: ConnectFlags, reason: ReasonCode, *__: object
    ) -> None:
        if reason.is_failure:
            self._complain(f"refused the connection ({reason}). Check the user and password in mqtt_url")
        else:
            client.subscribe(self._subscriptions)

    def _on_subscribe(
        self, client: Client, _: None, mid: int, reasons: list[ReasonCode], *__: object
    ) -> None:
        if any(reason.is_failure for reason in reasons):
            self._complain("refused a subscription. Check its access list")
            return
        log.info("Connected to the MQTT broker at %s", self._broker)
        self._complaint = ""
        self.connections += 1
        self._subscribed.set()

    def _on_connect_fail(self, *_: object) -> None:
        tls = " that its certificate is trusted here," if self._broker.tls else ""
        self._complain(f"cannot be reached. Check that it runs,{tls} and the mqtt_url setting")

    def _on_disconnect(self, client: Client, _: None, flags: DisconnectFlags, *__: object) -> None:
        if self.ready:
            self._complain("dropped the connection")
        self._subscribed.clear()

    def _on_message(self, client: Client, _: None, message: MQTTMessage) -> None:
        with suppress(queue.Full):
            self._inbox.put_nowait(Incoming(message.topic, bytes(message.payload)))

    def _complain(self, complaint: str) -> None:
        if complaint != self._complaint:
            log.warning("The MQTT broker at %s %s. Trying again.", self._broker, complaint)
        self._complaint = complaint
