"""Making a waiting report ready to send: checking it for damage, and giving it its final time."""

import json
from collections.abc import Collection
from datetime import UTC, datetime

from hazecast_gateway.clock.timestamps import CLOCK_STEP_S, is_set
from hazecast_gateway.outbox.report_rows import WaitingRow

# A report's time may have been cut to whole seconds, so a smaller difference is no sign of a wrong clock.
_SAME_TIME_WITHIN_S = CLOCK_STEP_S + 1
# Reading a damaged row can fail in any of these ways.
_DAMAGE_ERRORS = (ValueError, TypeError, KeyError, OverflowError, OSError)
_TIME_IS_UNKNOWN = (
    "the time is unknown: the gateway lost power before its clock was set, or its outbox is damaged"
)


def sendable_json(row: WaitingRow, accounted_nodes: Collection[str]) -> str | None:
    """Return the JSON to send for a report, or None if it is damaged.

    A report counts as damaged if its checksum fails, if it is no JSON, if no receipt would name it, or if no
    account counts it.
    """
    if not row.is_intact or not isinstance(row.json, str):
        return None
    try:
        report = json.loads(row.json)
        if report["id"] != row.id or report["node"] not in accounted_nodes:
            return None
        if row.corrected_at_s is None:
            return row.json
        return _with_final_time(report, datetime.fromtimestamp(row.corrected_at_s, UTC))
    except _DAMAGE_ERRORS:
        return None


def _with_final_time(report: dict[str, object], corrected_at: datetime) -> str:
    stored_at = datetime.fromisoformat(str(report["observed_at"]))
    if abs(corrected_at - stored_at).total_seconds() > _SAME_TIME_WITHIN_S:
        report["observed_at"] = corrected_at.isoformat()
    if not is_set(corrected_at):
        # Values without a time must not become readings. Ingest keeps this as rejected, with its content.
        report = {
            "id": report["id"],
            "node": report["node"],
            "observed_at": report["observed_at"],
            "error": _TIME_IS_UNKNOWN,
            "untimed": report,
        }
    return json.dumps(report, separators=(",", ":"))
