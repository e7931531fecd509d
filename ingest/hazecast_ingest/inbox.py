"""Sorting MQTT messages into readings, rejections and statuses. No I/O."""

import hashlib
import json
import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from pydantic import TypeAdapter, ValidationError

from hazecast.errors import describe_invalid
from hazecast.messages import MAX_MESSAGE_BYTES, Batch, Report, ReportId, Status, split_topic
from hazecast.names import GATEWAY_ID_PATTERN
from hazecast.quantities import QUANTITIES
from hazecast_store.rejected import Rejection

_REPORT_ID: TypeAdapter[str] = TypeAdapter(ReportId)


@dataclass
class Inbox:
    received_at: datetime
    reports: list[tuple[str, Report]] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    statuses: list[tuple[str, Status]] = field(default_factory=list)
    # By gateway, one list of report ids for each batch. Rejected reports are in it, because they are kept.
    receipts: dict[str, list[list[str]]] = field(default_factory=lambda: defaultdict(list))

    def take(self, topic: str, payload: bytes) -> None:
        gateway_id, channel = split_topic(topic)
        if not re.fullmatch(GATEWAY_ID_PATTERN, gateway_id):
            self._reject(topic, payload, "a gateway id has 1 to 64 letters, digits, '_', '.' or '-'")
        elif len(payload) > MAX_MESSAGE_BYTES:
            self._reject(
                topic, payload, f"the message is over {MAX_MESSAGE_BYTES} bytes; send smaller batches"
            )
        elif payload:  # an empty message only clears a retained one
            try:
                if channel == "status":
                    self.statuses.append((gateway_id, Status.model_validate_json(payload)))
                else:
                    self._take_batch(topic, gateway_id, Batch.model_validate_json(payload))
            except ValidationError as error:
                self._reject(topic, payload, describe_invalid(error))

    def _take_batch(self, topic: str, gateway_id: str, batch: Batch) -> None:
        ids = []
        for item in batch.reports:
            usable, unknown = _known_values(item)
            try:
                report = Report.model_validate(usable)
            except ValidationError as error:
                self._reject(topic, json.dumps(item).encode(), describe_invalid(error))
                ids += _id_if_any(item)
                continue
            if report.values:
                self.reports.append((gateway_id, report))
            if unknown or not report.values:
                reason = (
                    f"unknown quantity: {', '.join(unknown)}"
                    if unknown
                    else report.error or "the report has no values"
                )
                self._reject(topic, json.dumps(item).encode(), reason, report.node)
            ids.append(report.id)
        self.receipts[gateway_id].append(ids)

    def _reject(self, topic: str, content: bytes, reason: str, node: str | None = None) -> None:
        self.rejections.append(
            Rejection(
                self.received_at, _printable(topic), node, _printable(reason), content[:MAX_MESSAGE_BYTES]
            )
        )


def entry_digest(report: Report) -> int:
    """Equal for two deliveries of one reading, whatever their ids and whichever gateway brought them."""
    content = repr((report.sequence, sorted(report.values.items()))).encode()
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), signed=True)


def _known_values(item: object) -> tuple[object, list[str]]:
    """A null or a quantity that we do not know must not cost a report its other values."""
    if not (isinstance(item, dict) and isinstance(values := item.get("values"), dict)):
        return item, []
    known = {name: value for name, value in values.items() if name in QUANTITIES and value is not None}
    return item | {"values": known}, [name for name in values if name not in QUANTITIES]


def _id_if_any(item: object) -> list[str]:
    try:
        return [_REPORT_ID.validate_python(item.get("id") if isinstance(item, dict) else None)]
    except ValidationError:
        return []


def _printable(text: str) -> str:
    """PostgreSQL refuses NUL in text, and terminals obey control characters."""
    return "".join(char if char.isprintable() else "?" for char in text[:500])
