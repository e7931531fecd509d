"""Node payloads. docs/protocols.md gives each format.

They are in core because both ends decode. A gateway reads the formats that prove themselves, and passes
other bytes on. Ingest reads those by the node's setting, now or when the setting is made.
"""

from collections.abc import Iterable
from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, field_validator

from hazecast.measurements.quantities import Quantity, Values
from hazecast.payloads.autodetect import find_frames, why_not_framed
from hazecast.payloads.channel_map import Channel, PayloadError, channel_key, samples_from
from hazecast.payloads.lpp import read_lpp
from hazecast.payloads.text import read_text
from hazecast.payloads.waspmote import read_waspmote
from hazecast.payloads.xbee_io import PIN_CLUSTER, read_pins
from hazecast.payloads.zcl import read_zcl

Format: TypeAlias = Literal["hazecast", "pms5003", "sds011", "lpp", "waspmote", "zcl", "text", "pins"]

_SERIAL_READERS = {"lpp": read_lpp, "waspmote": read_waspmote, "text": read_text}


class PayloadSpec(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Format
    channels: Annotated[dict[Annotated[str, Field(max_length=40)], Channel], Field(max_length=64)] = {}

    @field_validator("channels")
    @classmethod
    def _by_key(cls, channels: dict[str, Channel]) -> dict[str, Channel]:
        return {channel_key(name): channel for name, channel in channels.items()}


def decode(data: bytes, cluster: int | None, spec: PayloadSpec | None) -> list[Values]:
    """At least one sample. `cluster` is None for serial data."""
    if spec is None:
        raise PayloadError(why_undecoded(data, cluster))
    if not (samples := samples_from(_measured(data, cluster, spec))):
        raise PayloadError(f"as {spec.format} it holds no value that Hazecast knows; name one with --channel")
    return samples


def why_undecoded(data: bytes, cluster: int | None) -> str:
    if cluster is None and (reason := why_not_framed(data)):
        return reason
    kind = "FORMAT" if cluster is None else "pins --channel ..." if cluster == PIN_CLUSTER else "zcl"
    return f"its format is not set; add --payload {kind} to `hazecast node place`"


def _measured(data: bytes, cluster: int | None, spec: PayloadSpec) -> Iterable[tuple[Quantity, float]]:
    if cluster == PIN_CLUSTER:
        return read_pins(data, spec.channels)
    if cluster is not None:
        if spec.format != "zcl":
            raise PayloadError(
                f"it came on cluster {cluster:04X}, not as the serial data that {spec.format} is"
            )
        return read_zcl(data, cluster)
    if spec.format in _SERIAL_READERS:
        return _SERIAL_READERS[spec.format](data, spec.channels)
    if spec.format == "zcl":
        raise PayloadError("it came without a cluster; ZCL needs `hazecast radio at AO 1`")
    frames = [found.content for found in find_frames(data) if isinstance(found.content, dict)]
    if not frames:
        raise PayloadError(why_not_framed(data) or f"it is no {spec.format} payload; check the node's format")
    return [item for values in frames for item in values.items()]
