"""Where notices go. docs/warnings.md describes the keys."""

from typing import Annotated, Literal, Self, TypeAlias
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, SecretStr, model_validator

from hazecast.i18n.catalog import Language

NotificationTopic: TypeAlias = Literal["proposals", "public", "operational"]
_Mailbox = Annotated[str, Field(pattern=r"^[!-~]+@[A-Za-z0-9.-]+$", max_length=254)]


class NotificationChannel(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    # A count on \w would compile to megabytes, in every process.
    name: Annotated[str, Field(pattern=r"^[\w.-]+$", max_length=64)]
    kind: Literal["webhook", "email", "dingtalk", "wecom", "feishu"]
    # A robot's address holds its token.
    url: SecretStr
    secret: SecretStr | None = None
    # No default: whether a channel may see unconfirmed proposals is for a person to say.
    topics: Annotated[tuple[NotificationTopic, ...], Field(min_length=1)]
    language: Language = "en"
    sender: _Mailbox | None = None
    to: tuple[_Mailbox, ...] = ()

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        schemes = ("smtp", "smtps") if self.kind == "email" else ("https", "http")
        try:
            parts = urlsplit(self.url.get_secret_value())
            is_sound = parts.scheme in schemes and bool(parts.hostname) and parts.port != 0
        except ValueError:  # its text may quote the secret
            is_sound = False
        if not is_sound:
            raise ValueError(f"the url of {self.name} must begin with {schemes[0]}:// and name a host")
        if self.kind == "email" and not (self.sender and self.to):
            raise ValueError(f"the channel {self.name} needs sender and to")
        return self
