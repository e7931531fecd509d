"""Sorting MQTT messages into readings, rejections, statuses and replies. No I/O."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from hazecast.errors import describe_invalid
from hazecast.identifiers import GATEWAY_ID_PATTERN, printable
from hazecast.measurements.quantities import QUANTITIES
from hazecast.protocol.mqtt_messages import (
    MAX_BATCH_REPORTS,
    MAX_MESSAGE_BYTES,
    Address,
    Batch,
    GatewayStatus,
    NodeReport,
    ReportId,
    split_topic,
)
from hazecast.protocol.radio_commands import Reply
from hazecast.runtime.mqtt_client import Incoming
from hazecast_store.tables.rejected_messages import Rejection

# Of a message that is no batch at all, this much is kept: enough to see what it is.
MAX_KEPT_BYTES = 20_000
_REPORT_ID: TypeAdapter[str] = TypeAdapter(ReportId)
_ADDRESS: TypeAdapter[str] = TypeAdapter(Address)


class _SoundBatch(BaseModel):
    reports: list[NodeReport] = Field(max_length=MAX_BATCH_REPORTS, fail_fast=True)


class Undecoded(NamedTuple):
    """A payload for ingest to decode, and what to keep if it cannot."""

    gateway_id: str
    report: NodeReport
    rejection: Rejection


@dataclass
class Inbox:
    received_at: datetime
    reports: list[tuple[str, NodeReport]] = field(default_factory=list)
    undecoded: list[Undecoded] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    # Reports that are stored, and also kept for the quantities that we do not know.
    partly_stored: list[Rejection] = field(default_factory=list)
    # Of the rejected reports that have a time, by their content.
    observed_at: dict[bytes, datetime] = field(default_factory=dict)
    statuses: list[tuple[str, GatewayStatus, Incoming]] = field(default_factory=list)
    replies: list[tuple[str, Reply]] = field(default_factory=list)
    # By gateway, one list of report ids for each batch. Rejected reports are in it, because they are kept.
    receipts: dict[str, list[list[str]]] = field(default_factory=lambda: defaultdict(list))

    @property
    def is_empty(self) -> bool:
        return not (self.reports or self.undecoded or self.rejections or self.statuses or self.replies)

    def take(self, message: Incoming) -> None:
        topic, payload = message.topic, message.payload
        gateway_id, channel = split_topic(topic)
        reason = None
        if not re.fullmatch(GATEWAY_ID_PATTERN, gateway_id):
            reason = "a gateway id has 1 to 64 letters, digits, '_', '.' or '-'"
        elif len(payload) > MAX_MESSAGE_BYTES:
            reason = f"the message is over {MAX_MESSAGE_BYTES} bytes; send smaller batches"
        elif payload:  # an empty message only clears a retained one
            try:
                if channel == "status":
                    self.statuses.append((gateway_id, GatewayStatus.model_validate_json(payload), message))
                elif channel == "replies":
                    self.replies.append((gateway_id, Reply.model_validate_json(payload)))
                else:
                    self._take_batch(topic, gateway_id, payload)
            except ValidationError as error:
                reason = describe_invalid(error)
        if reason:
            self.rejections.append(self._rejection(topic, payload[:MAX_KEPT_BYTES], reason))

    def _take_batch(self, topic: str, gateway_id: str, payload: bytes) -> None:
        try:  # nearly every batch, and three times as fast as one report at a time
            sound = _SoundBatch.model_validate_json(payload).reports
        except ValidationError:
            sound = []
        if sound and all(report.values for report in sound):
            self.reports += [(gateway_id, report) for report in sound]
            ids = [report.id for report in sound]
        else:
            items = Batch.model_validate_json(payload).reports
            ids = [name for item in items for name in self._take_report(topic, gateway_id, item)]
        self.receipts[gateway_id].append(ids)

    def _take_report(self, topic: str, gateway_id: str, item: object) -> list[str]:
        """Returns its id, if it has one."""
        usable, unknown = _known_values(item)
        try:
            report = NodeReport.model_validate(usable)
        except ValidationError as error:
            node, content = _field_if_sound(item, "node", _ADDRESS), json.dumps(item).encode()
            self.rejections.append(self._rejection(topic, content, describe_invalid(error), *node))
            return _field_if_sound(item, "id", _REPORT_ID)
        if report.values:
            self.reports.append((gateway_id, report))
        if unknown or not report.values:
            reason = (
                f"unknown quantity: {', '.join(unknown)}"
                if unknown
                else report.error or "the report has no values"
            )
            rejection = self._rejection(topic, json.dumps(item).encode(), reason, report.node)
            self.observed_at[rejection.content] = min(report.observed_at, self.received_at)
            if report.values:
                self.partly_stored.append(rejection)
            elif report.payload:
                self.undecoded.append(Undecoded(gateway_id, report, rejection))
            else:
                self.rejections.append(rejection)
        return [report.id]

    def _rejection(self, topic: str, content: bytes, reason: str, node: str | None = None) -> Rejection:
        return Rejection(self.received_at, printable(topic), node, printable(reason), content)


def _known_values(item: object) -> tuple[object, list[str]]:
    """A null or a quantity that we do not know must not cost a report its other values."""
    if not (isinstance(item, dict) and isinstance(values := item.get("values"), dict)):
        return item, []
    known = {name: value for name, value in values.items() if name in QUANTITIES and value is not None}
    return item | {"values": known}, [name for name in values if name not in QUANTITIES]


def _field_if_sound(item: object, name: str, kind: TypeAdapter[str]) -> list[str]:
    try:
        return [kind.validate_python(item.get(name) if isinstance(item, dict) else None)]
    except ValidationError:
        return []
