"""From the outbox to the broker, and receipts back."""

import logging
import threading
import time
from collections.abc import Callable

from pydantic import ValidationError

from hazecast.messages import MAX_MESSAGE_BYTES, Receipt, Status, topic
from hazecast.mqtt import Incoming, Link
from hazecast.settings import Broker
from hazecast_gateway.outbox import Outbox
from hazecast_gateway.window import BATCH_REPORTS, Window

log = logging.getLogger(__name__)

POLL_EVERY_S = 0.2
STATUS_EVERY_S = 10.0
WARN_AFTER_S = 30.0
_OFFLINE = Status(online=False).to_json()


def run_uplink(
    broker: Broker, gateway_id: str, outbox: Outbox, status: Callable[[], Status], stop: threading.Event
) -> None:
    status_topic = topic(gateway_id, "status")
    window, connections = Window(), 0
    status_due_s = 0.0
    answered_s, warned = time.monotonic(), False
    with Link(broker, [topic(gateway_id, "receipts")], last_will=(status_topic, _OFFLINE)) as link:
        while not stop.is_set():
            receipted = {report_id for message in link.receive(POLL_EVERY_S) for report_id in _ids(message)}
            now_s = time.monotonic()
            if receipted:
                outbox.remove(receipted)
            window.settle(receipted, now_s)
            if receipted or not outbox.waiting or not link.ready:
                answered_s, warned = now_s, False
            elif now_s - answered_s > WARN_AFTER_S and not warned:
                log.warning(
                    "No receipts, and %d reports wait. Check that ingest runs on this broker.", outbox.waiting
                )
                warned = True
            if not link.ready:
                continue
            if connections != link.connections:  # what was on its way may be gone
                window, connections, status_due_s = Window(), link.connections, now_s
            while outbox.waiting and window.has_room and (batch := outbox.newest(BATCH_REPORTS, window.ids)):
                link.publish(topic(gateway_id, "reports"), f'{{"reports":[{",".join(batch.values())}]}}')
                window.sent(batch.keys(), now_s)
            if now_s >= status_due_s:
                link.publish(status_topic, status().to_json(), retain=True)
                status_due_s = now_s + STATUS_EVERY_S
        link.publish(status_topic, _OFFLINE, retain=True)


def _ids(message: Incoming) -> list[str]:
    try:
        return Receipt.model_validate_json(message.payload[:MAX_MESSAGE_BYTES]).ids
    except ValidationError:
        log.warning("Ignored a message on %s that is not a receipt", message.topic)
        return []
