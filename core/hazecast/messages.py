"""The MQTT topics and JSON messages between gateways and ingest. See docs/protocols.md."""

from datetime import datetime, timedelta
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field, model_validator

from hazecast.names import NODE_ADDRESS_PATTERN
from hazecast.quantities import Quantity
from hazecast.times import EARLIEST, LATEST

MAX_MESSAGE_BYTES = 1_000_000
MAX_BATCH_REPORTS = 1_000
STATUS_VALID_FOR = timedelta(minutes=2)

Channel: TypeAlias = Literal["reports", "receipts", "status"]
ReportId: TypeAlias = Annotated[str, Field(pattern=r"^[!-~]{1,64}$")]
Moment: TypeAlias = Annotated[AwareDatetime, Field(ge=EARLIEST, lt=LATEST)]
ShortText: TypeAlias = Annotated[str, Field(max_length=500, pattern=r"^[^\x00-\x1f]*$")]
Number: TypeAlias = Annotated[float, Field(strict=True, gt=-1e15, lt=1e15, allow_inf_nan=False)]


def topic(gateway_id: str, channel: Channel) -> str:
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


class Report(Message):
    """One radio packet: its values, or the reason why it has none."""

    id: ReportId
    node: Annotated[str, Field(pattern=NODE_ADDRESS_PATTERN), AfterValidator(str.upper)]
    observed_at: Moment
    interval_s: Annotated[int, Field(ge=1, le=86_400)] | None = None
    sequence: Annotated[int, Field(ge=0, lt=2**32)] | None = None
    values: dict[Quantity, Number] = {}
    simulated: bool = False
    error: ShortText | None = None
    payload: Annotated[str, Field(pattern=r"^[0-9A-Fa-f]*$", max_length=2048)] | None = None

    @model_validator(mode="after")
    def _values_have_an_interval(self) -> Self:
        if self.values and self.interval_s is None:
            raise ValueError("a report with values needs interval_s")
        return self


class Batch(Message):
    """Reports are checked one by one, so that a bad one does not hold up the others."""

    reports: Annotated[list[Any], Field(max_length=MAX_BATCH_REPORTS)]


class Receipt(Message):
    ids: list[ReportId]


class Status(Message):
    """Retained. The last will has `online` alone."""

    online: bool
    sent_at: Moment | None = None
    port_open: bool | None = None
    api_mode: Literal[1, 2] | None = None
    outbox_reports: Annotated[int, Field(ge=0)] | None = None
    counts: Annotated[dict[ShortText, int], Field(max_length=100)] = {}

    def is_online_at(self, now: datetime) -> bool:
        """A broker that dies with its gateway sends no last will, so an old status proves nothing."""
        return self.online and self.sent_at is not None and now - self.sent_at <= STATUS_VALID_FOR
