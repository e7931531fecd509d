"""The MQTT topics and JSON messages between gateways and ingest. See docs/protocols.md."""

from datetime import timedelta
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field

from hazecast.identifiers import NODE_ADDRESS_PATTERN
from hazecast.measurements.quantities import Quantity
from hazecast.times import EARLIEST, LATEST

MAX_MESSAGE_BYTES = 1_000_000
MAX_BATCH_REPORTS = 1_000
MAX_STATUS_NODES = 1_000
STATUS_VALID_FOR = timedelta(minutes=2)
# In place of a sender's 64-bit address that the coordinator does not know.
UNKNOWN_ADDRESS = "F" * 16

TopicKind: TypeAlias = Literal["reports", "receipts", "status", "commands", "replies", "probe"]
RadioRole: TypeAlias = Literal["coordinator", "router", "end-device"]
ReportId: TypeAlias = Annotated[str, Field(pattern=r"^[!-~]{1,64}$")]
Moment: TypeAlias = Annotated[AwareDatetime, Field(ge=EARLIEST, lt=LATEST)]
ShortText: TypeAlias = Annotated[str, Field(max_length=500, pattern=r"^[^\x00-\x1f]*$")]
Address: TypeAlias = Annotated[str, Field(pattern=NODE_ADDRESS_PATTERN), AfterValidator(str.upper)]
Count: TypeAlias = Annotated[int, Field(ge=0, lt=2**63)]
Number: TypeAlias = Annotated[float, Field(strict=True, gt=-1e15, lt=1e15, allow_inf_nan=False)]


def topic(gateway_id: str, channel: TopicKind) -> str:
    return f"hazecast/v1/{gateway_id}/{channel}"


def split_topic(name: str) -> tuple[str, str]:
    """The gateway id and the channel."""
    *_, gateway_id, channel = name.split("/")
    return gateway_id, channel


class Message(BaseModel):
    # Unknown fields are ignored, so that a newer gateway can talk to an older server.
    model_config = ConfigDict(frozen=True)

    def to_json(self) -> str:
        return self.model_dump_json(exclude_defaults=True)


class NodeReport(Message):
    """One sample of a node: its values, or its bytes and the reason why it has no values."""

    id: ReportId
    node: Address
    observed_at: Moment
    interval_s: Annotated[int, Field(ge=1, le=86_400)] | None = None
    sequence: Annotated[int, Field(ge=0, lt=2**32)] | None = None
    values: dict[Quantity, Number] = {}
    simulated: bool = False
    error: ShortText | None = None
    payload: Annotated[str, Field(pattern=r"^[0-9A-Fa-f]*$", max_length=2048)] | None = None
    # The ZCL cluster of the payload, or 0x92 for a pin sample.
    cluster: Annotated[int, Field(ge=0, le=0xFFFF)] | None = None


class Batch(Message):
    """Reports are checked one by one, so that a bad one does not hold up the others."""

    reports: Annotated[list[Any], Field(max_length=MAX_BATCH_REPORTS)]


class ClockCheck(Message):
    """The answer to a status: when the gateway said that it sent it, and when the server got it."""

    sent_at: AwareDatetime
    received_at: Moment


class Receipt(Message):
    ids: list[ReportId]
    clock: ClockCheck | None = None


class NodeStatus(Message):
    """What a gateway knows of one node. The counts run for the life of its outbox."""

    heard_at: Moment | None = None
    # The usual time between its reports.
    gap_s: Annotated[int, Field(ge=0, le=86_400)] | None = None
    received: Count = 0
    duplicates: Count = 0
    # None for a format without sequence numbers.
    lost: Count | None = None
    waiting: Count = 0
    dropped: Count = 0
    name: ShortText | None = None
    role: RadioRole | None = None
    # The routers between it and the coordinator, its own neighbour first.
    route: Annotated[list[ShortText], Field(max_length=40)] | None = None
    signal_dbm: Annotated[int, Field(ge=-255, le=0)] | None = None
    signal_at: Moment | None = None


class GatewayStatus(Message):
    """Retained. The last will has `online` alone."""

    online: bool
    # By the gateway's own clock, uncorrected.
    sent_at: AwareDatetime | None = None
    connection: ShortText | None = None
    # Whose time the reports get. Under "unset" they wait for one.
    clock: Literal["own", "server", "unset"] | None = None
    port_open: bool | None = None
    radio_answers: bool | None = None
    # Why a radio that answers runs no network.
    radio_fault: ShortText | None = None
    api_mode: Literal[1, 2] | None = None
    outbox_reports: Count | None = None
    outbox_limit: Count | None = None
    outbox_fault: ShortText | None = None
    dropped_reports: Count | None = None
    counts: Annotated[dict[ShortText, Count], Field(max_length=100)] = {}
    # Those with news, not all.
    nodes: Annotated[dict[Address, NodeStatus], Field(max_length=MAX_STATUS_NODES)] = {}
