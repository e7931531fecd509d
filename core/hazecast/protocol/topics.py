"""The names of the MQTT topics, which are `hazecast/v1/<gateway>/<kind>`."""

from typing import Literal, NamedTuple, TypeAlias

TopicKind: TypeAlias = Literal["reports", "receipts", "status", "commands", "replies", "probe"]


class TopicParts(NamedTuple):
    """The parts of a topic's name. They come from the broker, so `kind` may be any text."""

    gateway_id: str
    kind: str


def topic(gateway_id: str, kind: TopicKind) -> str:
    """Return the name of one of a gateway's topics. The id `+` makes a filter for all gateways."""
    return f"hazecast/v1/{gateway_id}/{kind}"


def split_topic(name: str) -> TopicParts:
    """Return the gateway and the kind that a topic's name holds."""
    *_prefix, gateway_id, kind = name.split("/")
    return TopicParts(gateway_id, kind)
