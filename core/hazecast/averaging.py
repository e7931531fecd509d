"""From the readings of one station in one hour to its hourly values."""

import math
from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple, TypeAlias

from hazecast.quantities import AMBIENT, Quantity, Values, is_possible

# Three quarters of an hour, as GB 3095 asks of an hourly mean.
MIN_COVERED_S = 45 * 60
_HOUR_S = 3600

# Why an hour that had readings of a quantity has no value for it.
Flag: TypeAlias = Literal["incomplete", "out_of_range"]


class Reading(NamedTuple):
    """One node's values at one time. It stands for `interval_s` seconds of the hour it falls in."""

    node_key: int
    observed_at: datetime
    interval_s: int
    values: Values


class Hour(NamedTuple):
    values: Values
    flags: dict[Quantity, Flag]


class _Sample(NamedTuple):
    value: float
    weight_s: float
    observed_at: datetime
    # How much of a summed quantity counts.
    share: float = 1.0


def average_hour(readings: Sequence[Reading]) -> Hour:
    hour = Hour({}, {})
    for quantity in AMBIENT:
        present = [reading for reading in readings if quantity in reading.values]
        by_node: dict[int, list[_Sample]] = {}
        for node_key, observed_at, interval_s, values in present:
            if is_possible(quantity, values[quantity]):
                sample = _Sample(values[quantity], min(interval_s, _HOUR_S), observed_at)
                by_node.setdefault(node_key, []).append(sample)
        if series := _complete_series(list(by_node.values())):
            if (value := _combine(quantity, series)) is not None:
                hour.values[quantity] = round(value, 6)  # so that float noise cannot tip an index
        elif present:
            hour.flags[quantity] = "incomplete" if by_node else "out_of_range"
    return hour


def _complete_series(nodes: list[list[_Sample]]) -> list[list[_Sample]]:
    """The nodes that cover the hour alone or, failing that, together, as when one replaces another."""
    if alone := [each for each in nodes if sum(sample.weight_s for sample in each) >= MIN_COVERED_S]:
        return alone
    pooled = sorted((sample for each in nodes for sample in each), key=lambda sample: sample.observed_at)
    trimmed, reached_s = [], 0.0
    for sample in pooled:  # where the nodes overlap, the time counts once
        start_s = sample.observed_at.timestamp()
        if (new_s := start_s + sample.weight_s - max(start_s, reached_s)) > 0:
            trimmed.append(sample._replace(weight_s=new_s, share=new_s / sample.weight_s))
            reached_s = start_s + sample.weight_s
    return [trimmed] if sum(sample.weight_s for sample in trimmed) >= MIN_COVERED_S else []


def _combine(quantity: Quantity, series: list[list[_Sample]]) -> float | None:
    if quantity == "precipitation":
        return math.fsum(sample.value * sample.share for samples in series for sample in samples) / len(
            series
        )
    shares = []
    for samples in series:
        total_s = sum(sample.weight_s for sample in samples) * len(series)
        shares += [(sample.value, sample.weight_s / total_s) for sample in samples]
    if quantity != "wind_direction":
        return math.fsum(value * share for value, share in shares)
    east = math.fsum(math.sin(math.radians(value)) * share for value, share in shares)
    north = math.fsum(math.cos(math.radians(value)) * share for value, share in shares)
    if math.hypot(east, north) < 1e-9:  # opposite winds have no mean direction
        return None
    return round(math.degrees(math.atan2(east, north)), 6) % 360
