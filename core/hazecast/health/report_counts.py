"""The counts that say what became of the reports of a node or a gateway."""

from collections.abc import Iterable, Sequence

from pydantic import BaseModel, ConfigDict

from hazecast.protocol.mqtt_messages import NodeStatus


class HealthModel(BaseModel):
    """The base of the health records. The API serves them, with the fields' docstrings as descriptions."""

    model_config = ConfigDict(use_attribute_docstrings=True, allow_inf_nan=False)


class Accounts(HealthModel):
    """What became of the reports. The counts that a gateway keeps are null if it sends none."""

    received: int | None
    """Heard by the gateway. Once all messages are through, it equals the sum of `duplicate`, `waiting`,
    `dropped`, `undecodable` and `stored`."""
    lost_on_air: int | None
    """Never heard, as gaps in the sequence numbers show. Null for a format without sequence numbers."""
    duplicate: int | None
    """Heard more than once."""
    waiting: int | None
    """Still in the gateway's outbox."""
    dropped: int | None
    """Lost by a full or damaged outbox."""
    undecodable: int
    """Kept as rejected, because the payload or the report could not be read."""
    stored: int
    """Stored as readings. A payload with several samples counts once for each. A sample that two
    gateways brought with different times counts twice here, and once in every value."""


def count_reports(statuses: Sequence[NodeStatus], *, stored: int, undecodable: int) -> Accounts:
    """Add up what gateways have counted, and put the server's own two counts beside the sums."""
    return Accounts(
        received=_sum_if_any(status.received for status in statuses),
        lost_on_air=_sum_if_any(status.lost for status in statuses),
        duplicate=_sum_if_any(status.duplicates for status in statuses),
        waiting=_sum_if_any(status.waiting for status in statuses),
        dropped=_sum_if_any(status.dropped for status in statuses),
        undecodable=undecodable,
        stored=stored,
    )


def _sum_if_any(counts: Iterable[int | None]) -> int | None:
    """Add up the counts that exist. Without any the sum is None, because missing is not zero."""
    present = [count for count in counts if count is not None]
    return sum(present) if present else None
