"""The faults that the simulator can rehearse, and when each strikes."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, TypeAlias

FaultName: TypeAlias = Literal["loss", "retries", "router", "cable", "noise", "battery"]

_LOSS_SHARE, _RETRY_SHARE, _NOISE_SHARE = 0.2, 0.2, 0.2
# The router and the cable fail for the middle third of each cycle.
_CYCLE_S = 90
_BATTERY_LASTS_S = 300
FULL_BATTERY_V, DEAD_BATTERY_V = 3.3, 2.1


@dataclass
class Faults:
    """As they are at one moment."""

    # Of packets that never arrive, that arrive twice, and that have noise before them.
    loss_share: float = 0
    retry_share: float = 0
    noise_share: float = 0
    # The first router has no power.
    router_down: bool = False
    cable_pulled: bool = False
    # Of the last node, where it is not full.
    battery_v: float | None = None


def rehearsed(names: Collection[FaultName], elapsed_s: float) -> Faults:
    strikes = 1 <= elapsed_s % _CYCLE_S / (_CYCLE_S / 3) < 2
    drained_v = (FULL_BATTERY_V - DEAD_BATTERY_V) * elapsed_s / _BATTERY_LASTS_S
    return Faults(
        _LOSS_SHARE * ("loss" in names),
        _RETRY_SHARE * ("retries" in names),
        _NOISE_SHARE * ("noise" in names),
        strikes and "router" in names,
        strikes and "cable" in names,
        round(FULL_BATTERY_V - drained_v, 2) if "battery" in names else None,
    )
