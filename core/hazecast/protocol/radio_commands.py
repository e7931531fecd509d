"""What can be asked of a radio, on a laptop or through its gateway, and what comes back."""

from datetime import timedelta
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import ConfigDict, Field, JsonValue, model_validator

from hazecast.payloads import PayloadSpec
from hazecast.protocol.mqtt_messages import Address, Message, Moment, RadioRole, ShortText

# A command that has not started by then never does: the engineer has moved on.
COMMAND_VALID_FOR = timedelta(seconds=20)
SECRET_PARAMETERS = ("KY", "NK", "*S", "*V", "*W", "*X", "*Y")

CommandId: TypeAlias = Annotated[str, Field(pattern=r"^[0-9a-f]{16,64}$")]
LinkKey: TypeAlias = Annotated[str, Field(pattern=r"^[0-9A-Fa-f]{32}$")]


class _Request(Message):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Probe(_Request):
    kind: Literal["probe"]


class Setup(_Request):
    kind: Literal["setup"]
    role: RadioRole
    pan_id: Annotated[str, Field(pattern=r"^[0-9A-Fa-f]{16}$")]
    key: LinkKey | None = Field(None, repr=False)
    """The link key. It is needed with `apply`, and is erased from the store once relayed."""
    name: Annotated[str, Field(pattern=r"^[!-+\--~][ -+\--~]{0,19}$")] | None = None
    api_mode: Literal[0, 1, 2, 4] | None = None
    """AP. By default 2 on a coordinator, and unchanged on a node."""
    rewrite_key: bool = False
    apply: bool = False
    """Without it, the changes are only listed."""
    force: bool = False
    """Also make changes that strand nodes."""

    @model_validator(mode="after")
    def _is_secure(self) -> Self:
        if not int(self.pan_id, 16) or (self.key and not int(self.key, 16)):
            raise ValueError("pan_id and key must not be zero, which means any network and no secret")
        return self


class Join(_Request):
    kind: Literal["join"]
    minutes: Annotated[int, Field(ge=0, le=10)] = 1
    """It takes the place of a window that is running, so 0 ends that one."""


class Scan(_Request):
    kind: Literal["scan"]


class Watch(_Request):
    kind: Literal["watch"]
    seconds: Annotated[int, Field(ge=1, le=600)] = 60
    address: Address | None = None
    payload: PayloadSpec | None = None
    """For payloads that do not name their own format."""


class At(_Request):
    kind: Literal["at"]
    command: Annotated[str, Field(pattern=r"^[A-Z%*$!?][A-Z0-9+%#$]$")]
    value: Annotated[str, Field(pattern=r"^([0-9A-Fa-f]{2}){0,64}$")] = ""
    """In hex. Without one, the parameter is read."""
    address: Address | None = None
    """By default the gateway's own radio."""
    force: bool = False
    """Also send what can cut a radio off."""

    @model_validator(mode="after")
    def _carries_no_key(self) -> Self:
        if self.command in SECRET_PARAMETERS:
            raise ValueError(f"{self.command} holds a key, which would be logged; use `radio setup`")
        return self


class Ping(_Request):
    kind: Literal["ping"]
    address: Address


Request: TypeAlias = Annotated[Probe | Setup | Join | Scan | Watch | At | Ping, Field(discriminator="kind")]


def duration(request: Request) -> timedelta:
    """The longest that it runs once it has started."""
    seconds = 60 * request.minutes if isinstance(request, Join) else getattr(request, "seconds", 0)
    return timedelta(seconds=seconds + 40)


class Command(Message):
    id: CommandId
    # From the gateway's status. It changes with each connection, so no command outlives one.
    connection: ShortText
    expires_at: Moment
    request: Request


class Finding(Message):
    """One line of a result, for people in `text` and for programs in `data`."""

    kind: Literal["radio", "change", "warning", "node", "packet", "value", "note"]
    text: Annotated[str, Field(max_length=4000, pattern=r"^[^\x00-\x1f\x7f-\x9f]*$")]
    data: dict[str, JsonValue] = Field(default_factory=dict)


class Reply(Message):
    """The last reply to a command has an outcome in place of a finding."""

    id: CommandId
    index: Annotated[int, Field(ge=0, lt=1_000_000)]
    finding: Finding | None = None
    outcome: Literal["done", "failed"] | None = None
    error: ShortText | None = None
