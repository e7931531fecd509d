"""The check for a lone wild sample among a cheap sensor's readings of one hour."""

from collections.abc import Sequence

from hazecast.measurements.hourly_mean import Reading
from hazecast.measurements.quantities import Quantity

_CHECKED: tuple[Quantity, ...] = ("pm25", "pm10")
# With fewer samples in an hour, they are so far apart that the air may really have changed between them.
_MIN_SAMPLES = 10
# A sample this many times above both adjacent ones is a glitch, since real air does not clear that fast.
_OUTLIER_FACTOR = 10
# Lower samples are never outliers, because ratios mean little in clean air.
_OUTLIER_FLOOR_UG_M3 = 200.0


def flag_outliers(readings: Sequence[Reading]) -> list[Reading]:
    """Return a sensor's readings of one hour, oldest first, with lone wild samples flagged `outlier`."""
    checked = list(readings)
    if len(checked) < _MIN_SAMPLES:
        return checked
    for quantity in _CHECKED:
        for position in _outlier_positions(checked, quantity):
            reading = checked[position]
            checked[position] = reading._replace(flags={**reading.flags, quantity: "outlier"})
    return checked


def _outlier_positions(readings: Sequence[Reading], quantity: Quantity) -> list[int]:
    """Compare each valid sample with the valid ones before and after it."""
    # Most hours have no high sample, and this finds that out much faster than the comparison does.
    if max([reading.values.get(quantity, 0) for reading in readings]) < _OUTLIER_FLOOR_UG_M3:
        return []
    positions = [
        position
        for position, reading in enumerate(readings)
        if quantity in reading.values and quantity not in reading.flags
    ]
    values = [readings[position].values[quantity] for position in positions]
    outliers = []
    for index in range(1, len(values) - 1):
        value = values[index]
        if value <= _OUTLIER_FLOOR_UG_M3:
            continue
        if value > _OUTLIER_FACTOR * max(values[index - 1], values[index + 1]):
            outliers.append(positions[index])
    return outliers
