"""From the readings of one station in one hour to its hourly values."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from types import MappingProxyType
from typing import NamedTuple, get_args

from hazecast.measurements.flags import NOT_NUMBERS, Basis, Flag, Flags
from hazecast.measurements.quantities import Quantity, Values

# Three quarters of an hour, as GB 3095 asks of an hourly mean.
MIN_COVERED_S = 45 * 60
_HOUR_S = 3600
_BASES: tuple[Basis, ...] = get_args(Basis)


class Reading(NamedTuple):
    """One node's values at one time. It stands for `interval_s` seconds of the hour it falls in."""

    node_key: int
    observed_at: datetime
    interval_s: float
    values: Values
    # A flagged value does not count.
    flags: Flags = MappingProxyType({})
    basis: Basis = "raw"
    calibrated: Collection[Quantity] = ()


class Withheld(NamedTuple):
    """A mean that is flagged as invalid."""

    value: float
    # How many later hours the flag needed. A forecast from before then still sees the value.
    known_after_hours: int = 0


@dataclass
class Hour:
    values: Values = field(default_factory=dict)
    # A flag beside a value is a doubt. A flag without one says why there is none.
    flags: dict[Quantity, Flag] = field(default_factory=dict)
    withheld: dict[Quantity, Withheld] = field(default_factory=dict)
    basis: Mapping[Quantity, Basis] = field(default_factory=dict)


class _Sample(NamedTuple):
    value: float
    weight_s: float
    reading: Reading
    # How much of a summed quantity counts.
    share: float = 1.0


def average_hour(readings: Sequence[Reading]) -> Hour:
    return _plain_hour(readings) or _any_hour(readings)


def _plain_hour(readings: Sequence[Reading]) -> Hour | None:
    """Nearly every hour, ten times as fast: one node, one interval, and the same quantities, none flagged."""
    if not readings or len(readings) * (first := readings[0]).interval_s < MIN_COVERED_S:
        return None
    kind, names = (first.node_key, first.interval_s, first.calibrated), list(first.values)
    if any(
        each.flags or (each.node_key, each.interval_s, each.calibrated) != kind or list(each.values) != names
        for each in readings
    ):
        return None
    basis: dict[Quantity, Basis] = {}
    hour = Hour(basis=basis)
    for name, column in zip(
        names, zip(*(each.values.values() for each in readings), strict=True), strict=True
    ):
        if name == "wind_direction":
            mean = _combine(name, [[_Sample(value, 1, first) for value in column]])
        else:
            mean = round(math.fsum(column) / (1 if name == "precipitation" else len(column)), 6)
        if mean is not None and name != "battery":
            hour.values[name], basis[name] = mean, "calibrated" if name in first.calibrated else first.basis
    return hour


def _any_hour(readings: Sequence[Reading]) -> Hour:
    samples: dict[Quantity, list[_Sample]] = defaultdict(list)
    for reading in readings:
        weight_s = min(reading.interval_s, _HOUR_S)
        for quantity, value in reading.values.items():
            samples[quantity].append(_Sample(value, weight_s, reading))
    samples.pop("battery", None)  # it belongs to the node, not to the place
    basis: dict[Quantity, Basis] = {}
    hour = Hour(basis=basis)
    for quantity, present in samples.items():
        valid = [sample for sample in present if quantity not in sample.reading.flags]
        if series := _best_series(quantity, valid):
            if (mean := _combine(quantity, series)) is not None:
                hour.values[quantity], basis[quantity] = mean, _basis(quantity, list(chain(*series)))
            continue
        reasons = Counter(sample.reading.flags.get(quantity) for sample in present)
        del reasons[None]
        numbers = [sample for sample in present if sample.reading.flags.get(quantity) not in NOT_NUMBERS]
        # The flagged samples are the reason, unless the hour would lack samples even with them.
        would_do = not valid or _best_series(quantity, present)
        hour.flags[quantity] = (would_do and reasons.most_common(1)[0][0]) or "incomplete"
        if (series := _best_series(quantity, numbers)) and (mean := _combine(quantity, series)) is not None:
            hour.withheld[quantity], basis[quantity] = Withheld(mean), _basis(quantity, numbers)
    return hour


def _basis(quantity: Quantity, samples: list[_Sample]) -> Basis:
    """That of the worst sample."""
    bases = {"calibrated" if quantity in each.reading.calibrated else each.reading.basis for each in samples}
    return next(basis for basis in reversed(_BASES) if basis in bases)


def _best_series(quantity: Quantity, samples: list[_Sample]) -> list[list[_Sample]]:
    """The nodes that cover the hour alone or, failing that, together, as when one replaces another.

    A sensor that stands beside a better instrument does not dilute it.
    """
    nodes: dict[int, list[_Sample]] = defaultdict(list)
    for sample in samples:
        nodes[sample.reading.node_key].append(sample)
    alone = [each for each in nodes.values() if sum([sample.weight_s for sample in each]) >= MIN_COVERED_S]
    if len(alone) > 1:
        ranks = [_BASES.index(_basis(quantity, each)) for each in alone]
        return [each for each, rank in zip(alone, ranks, strict=True) if rank == min(ranks)]
    if alone or len(nodes) < 2:
        return alone
    trimmed, reached_s = [], 0.0
    for sample in sorted(samples, key=lambda sample: sample.reading.observed_at):
        start_s = sample.reading.observed_at.timestamp()
        # Where the nodes overlap, the time counts once.
        if (new_s := start_s + sample.weight_s - max(start_s, reached_s)) > 0:
            trimmed.append(sample._replace(weight_s=new_s, share=new_s / sample.weight_s))
            reached_s = start_s + sample.weight_s
    return [trimmed] if sum(sample.weight_s for sample in trimmed) >= MIN_COVERED_S else []


def _combine(quantity: Quantity, series: list[list[_Sample]]) -> float | None:
    """Rounded, so that float noise cannot tip an index."""
    if quantity == "precipitation":
        total = math.fsum(sample.value * sample.share for samples in series for sample in samples)
        return round(total / len(series), 6)
    shares = []
    for samples in series:
        total_s = sum([sample.weight_s for sample in samples]) * len(series)
        shares += [(sample.value, sample.weight_s / total_s) for sample in samples]
    if quantity != "wind_direction":
        return round(math.fsum([value * share for value, share in shares]), 6)
    east = math.fsum(math.sin(math.radians(value)) * share for value, share in shares)
    north = math.fsum(math.cos(math.radians(value)) * share for value, share in shares)
    if math.hypot(east, north) < 1e-9:  # opposite winds have no mean direction
        return None
    return round(math.degrees(math.atan2(east, north)), 6) % 360
