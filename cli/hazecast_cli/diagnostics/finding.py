"""The result of one check."""

from typing import Literal, NamedTuple, TypeAlias

# Only "failed" makes the command end with an error.
FindingState: TypeAlias = Literal["ok", "warning", "failed", "skipped"]


class DoctorFinding(NamedTuple):
    """What a check found out about one part of the installation."""

    part: str
    state: FindingState
    # The fact and, unless all is well, the remedy.
    text: str
