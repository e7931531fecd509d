"""The broker connection that the gateway and the ingest worker share.

Sessions are clean on purpose. Receipts make delivery safe, so nothing rests on the broker's memory.
"""

import logging
import queue
import socket
import ssl
import threading
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from types import TracebackType
from typing import NamedTuple, Self

from paho.mqtt.client import Client, ConnectFlags, DisconnectFlags, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from hazecast.errors import HazecastError
from hazecast.protocol.mqtt_messages import MAX_MESSAGE_BYTES
from hazecast.settings.broker_address import BrokerAddress
from hazecast.times import Clock, utc_now

log = logging.getLogger(__name__)

KEEPALIVE_S = 15
MAX_RECONNECT_DELAY_S = 4
# Past these, messages are dropped. They come again, because no receipt answers them.
MAX_INCOMING_BYTES = 100_000_000
# So that one sender cannot crowd out the others.
MAX_INCOMING_BYTES_PER_TOPIC = 4 * MAX_MESSAGE_BYTES
_BYTES_PER_MESSAGE = 2_000
MAX_OUTGOING_MESSAGES = 500


class Incoming(NamedTuple):
    topic: str
    payload: bytes
    received_at: datetime
    # The broker kept it from earlier, so it says nothing about the present.
    retained: bool = False


class MqttClient:
    """Connects and reconnects in the background. Its owner collects messages on its own thread."""

    def __init__(
        self,
        broker: BrokerAddress,
        subscriptions: Sequence[str],
        last_will: tuple[str, str] | None = None,
        clock: Clock = utc_now,
        client_id: str = "",
    ) -> None:
        self._broker, self._clock = broker, clock
        # Bytes by topic, and under "" in all.
        self._queued: Counter[str] = Counter()
        self._turn = threading.Lock()
        self._subscriptions = [(name, 1) for name in subscriptions]
        self._inbox: queue.SimpleQueue[Incoming] = queue.SimpleQueue()
        self.complaint = ""
        self._subscribed = threading.Event()
        self.connections = 0
        # Two processes with one client id push each other out. Without one, the broker picks it.
        self._hint = ". If this repeats, check that no other gateway has this gateway_id" if client_id else ""
        client = self._client = Client(CallbackAPIVersion.VERSION2, client_id)
        client.max_queued_messages_set(MAX_OUTGOING_MESSAGES)
        client.reconnect_delay_set(1, MAX_RECONNECT_DELAY_S)
        if broker.username:
            client.username_pw_set(broker.username, broker.password)
        if broker.tls:
            try:
                client.tls_set_context(ssl.create_default_context(cafile=broker.ca_file))
            except OSError:
                raise HazecastError(
                    f"{broker.ca_file} is missing or holds no certificate. Check mqtt_ca_file."
                ) from None
        if last_will:
            client.will_set(*last_will, qos=1, retain=True)
        client.on_connect = self._on_connect
        client.on_socket_open = _send_at_once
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
        with self._turn:
            self._queued.clear()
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
        self.complaint = ""
        self.connections += 1
        self._subscribed.set()

    def _on_connect_fail(self, *_: object) -> None:
        tls = " that mqtt_ca_file vouches for its certificate under this name," if self._broker.tls else ""
        self._complain(f"cannot be reached. Check that it runs,{tls} and the mqtt_url setting")

    def _on_disconnect(self, client: Client, _: None, flags: DisconnectFlags, *__: object) -> None:
        if self.ready:
            self._complain(f"dropped the connection{self._hint}")
        self._subscribed.clear()

    def _on_message(self, client: Client, _: None, message: MQTTMessage) -> None:
        payload = bytes(message.payload[: MAX_MESSAGE_BYTES + 1])  # enough to tell that it is too long
        with self._turn:
            if (
                self._queued[message.topic] < MAX_INCOMING_BYTES_PER_TOPIC
                and self._queued[""] < MAX_INCOMING_BYTES
            ):
                self._queued.update(dict.fromkeys((message.topic, ""), len(payload) + _BYTES_PER_MESSAGE))
                self._inbox.put(Incoming(message.topic, payload, self._clock(), bool(message.retain)))

    def _complain(self, complaint: str) -> None:
        if complaint != self.complaint:
            log.warning("The MQTT broker at %s %s. Trying again.", self._broker, complaint)
        self.complaint = complaint


def _send_at_once(client: Client, _: None, connection: object) -> None:
    """Nagle's algorithm would hold each receipt back for 40 ms, and the window with it."""
    if isinstance(connection, socket.socket):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
