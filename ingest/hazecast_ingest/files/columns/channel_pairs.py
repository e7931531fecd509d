"""Joining the two channels of a sensor that measures everything twice, as PurpleAir's do."""

from collections.abc import Sequence

from hazecast.measurements.quantities import DECIMALS, POLLUTANTS, Quantity
from hazecast_ingest.files.columns.value_parser import FlaggedValue

# Channels disagree if they differ by more than both of these, which are the limits of the US EPA's Fire and
# Smoke Map. The difference is in µg/m³, and the share is of their mean.
_MAX_DIFFERENCE = 5
_MAX_DIFFERENCE_SHARE = 0.7


def join_channels(
    quantity: Quantity, first_channel: Sequence[float | None], second_channel: Sequence[float | None]
) -> list[float | None]:
    """Return the mean of each pair. It is flagged if the two disagree, as one of them is then broken."""
    return [_join(quantity, *pair) for pair in zip(first_channel, second_channel, strict=True)]


def _join(quantity: Quantity, first: float | None, second: float | None) -> float | None:
    if first is None:
        return second
    if second is None or isinstance(second, FlaggedValue):
        return first
    if isinstance(first, FlaggedValue):
        return second
    mean = round((first + second) / 2, DECIMALS)
    if quantity in POLLUTANTS and abs(first - second) > max(_MAX_DIFFERENCE, _MAX_DIFFERENCE_SHARE * mean):
        return FlaggedValue(mean, "source")
    return mean
