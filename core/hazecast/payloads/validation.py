"""The rule for which payload settings a user may give a node.

It is applied when settings are given, and not when they are read. Settings that are stored already must
open even if they break it, so that they can be corrected.
"""

from hazecast.errors import HazecastError
from hazecast.payloads.spec import PayloadFormat, PayloadSpec

# These formats carry numbered or named values. The others say themselves what each value is.
FORMATS_WITH_CHANNELS: tuple[PayloadFormat, ...] = ("lpp", "waspmote", "text", "pins")


def check_payload_spec(spec: PayloadSpec) -> None:
    """Refuse settings that could never decode a payload, or whose channels would have no effect."""
    if spec.channels and spec.format not in FORMATS_WITH_CHANNELS:
        raise HazecastError(
            f"The format {spec.format} has no channels. "
            f"Leave them out, or choose one of: {', '.join(FORMATS_WITH_CHANNELS)}."
        )
    if spec.format == "pins" and not spec.channels:
        raise HazecastError(
            "The format pins needs channels, since a voltage does not say what it measures. "
            "Give a channel for each pin that has a sensor, such as AD0=co*0.05-1.2."
        )
