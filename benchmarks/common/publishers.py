"""Publishing reports as gateways would, with their window and their resending, but at almost no cost."""

import json
import time
from collections import deque

from hazecast.protocol.topics import split_topic, topic
from hazecast.runtime.mqtt_client import MqttClient
from hazecast.settings.broker_address import BrokerAddress
from hazecast_gateway.uplink.in_flight import BATCH_REPORTS, MAX_BATCHES, RESEND_AFTER_S

from .processes import wait_until

GATEWAYS = 10
TIMEOUT_S = 600


class _Publisher:
    """One gateway's batches. A batch is known by the id of its first report."""

    def __init__(self, gateway_id, reports):
        self._topic = topic(gateway_id, "reports")
        self._payloads = {}
        for first in range(0, len(reports), BATCH_REPORTS):
            batch = reports[first : first + BATCH_REPORTS]
            self._payloads[batch[0]["id"]] = json.dumps({"reports": batch})
        self.batch_count = len(self._payloads)
        self._unsent = deque(self._payloads)
        # This holds the batches that await a receipt.
        self._send_at_s = {}

    def publish_due(self, client):
        """Fill the window with new batches, and send those again whose receipt is overdue."""
        while self._unsent and len(self._send_at_s) < MAX_BATCHES:
            self._send_at_s[self._unsent.popleft()] = time.monotonic()
        for batch_id, send_at_s in self._send_at_s.items():
            if time.monotonic() >= send_at_s:
                self._send_at_s[batch_id] = time.monotonic() + RESEND_AFTER_S
                client.publish(self._topic, self._payloads[batch_id])

    def take_receipt(self, payload):
        """Close the batch that a receipt is for. Returns whether it was still awaited."""
        report_ids = json.loads(payload)["ids"]
        if not report_ids or report_ids[0] not in self._send_at_s:
            return False
        del self._send_at_s[report_ids[0]]
        return True


def deliver(broker_port, reports, when_half_done=None):
    """Share reports among ten gateways and send them. Returns the seconds until the last receipt."""
    publishers = {
        f"g{number}": _Publisher(f"g{number}", reports[number::GATEWAYS]) for number in range(GATEWAYS)
    }
    batch_count = sum(publisher.batch_count for publisher in publishers.values())
    receipt_count = 0
    with MqttClient(BrokerAddress("127.0.0.1", broker_port), [topic("+", "receipts")]) as client:
        wait_until(lambda: client.ready, every_s=0.05)
        start_s = time.monotonic()
        while receipt_count < batch_count:
            for publisher in publishers.values():
                publisher.publish_due(client)
            for message in client.receive(0.2):
                gateway_id, _ = split_topic(message.topic)
                if publishers[gateway_id].take_receipt(message.payload):
                    receipt_count += 1
                    if when_half_done and receipt_count == batch_count // 2:
                        when_half_done()
            if time.monotonic() - start_s > TIMEOUT_S:
                raise TimeoutError(f"only {receipt_count} of {batch_count} batches got a receipt")
        return time.monotonic() - start_s
