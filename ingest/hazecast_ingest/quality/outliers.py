"""The checks for failed reads and lone wild samples among a cheap sensor's readings of one hour."""

from collections.abc import Sequence
from statistics import median

from hazecast.measurements.flags import Flag
from hazecast.measurements.hourly_mean import Reading
from hazecast.measurements.quantities import POLLUTANTS, Pollutant, Quantity
from hazecast_ingest.quality import limits

_CHECKED: tuple[Quantity, ...] = ("pm25", "pm10")
# With fewer samples in an hour, they are so far apart that the air may really have changed between them.
_MIN_SAMPLES = 10
# A sample this many times above both adjacent ones is a glitch, since real air does not clear that fast.
_OUTLIER_FACTOR = 10
# Lower samples are never outliers, because ratios mean little in clean air.
_OUTLIER_FLOOR_UG_M3 = 200.0
# Many programs of sensors report this when they could not read one.
_FAILED_READ = -1
_FLOOR = dict(zip(POLLUTANTS, limits.FLOOR.tolist(), strict=True))


def flag_outliers(readings: Sequence[Reading]) -> list[Reading]:
    """Flag failed reads as `sentinel`, and lone wild samples as `outlier`. The readings come oldest first."""
    checked = list(readings)
    for pollutant in _pollutants_with_negatives(checked):
        _flag(checked, _failed_read_positions(checked, pollutant), pollutant, "sentinel")
    if len(checked) >= _MIN_SAMPLES:
        for quantity in _CHECKED:
            _flag(checked, _outlier_positions(checked, quantity), quantity, "outlier")
    return checked


def _flag(readings: list[Reading], positions: list[int], quantity: Quantity, flag: Flag) -> None:
    for position in positions:
        reading = readings[position]
        readings[position] = reading._replace(flags={**reading.flags, quantity: flag})


def _pollutants_with_negatives(readings: Sequence[Reading]) -> list[Pollutant]:
    negative = {quantity for reading in readings for quantity, value in reading.values.items() if value < 0}
    return [pollutant for pollutant in POLLUTANTS if pollutant in negative]


def _failed_read_positions(readings: Sequence[Reading], pollutant: Pollutant) -> list[int]:
    """Find the negative samples that are not the noise of clean air."""
    samples = {
        position: reading.values[pollutant]
        for position, reading in enumerate(readings)
        if pollutant in reading.values and pollutant not in reading.flags
    }
    # A particle counter has no offset that could hold it just below zero for a whole hour.
    if pollutant in _CHECKED and set(samples.values()) == {_FAILED_READ}:
        return list(samples)
    others = [value for value in samples.values() if value >= 0]
    if not others or median(others) <= _FLOOR[pollutant]:
        return []
    # The noise of a gas cell may reach as far below zero as above it, so there only the usual code counts.
    if pollutant in _CHECKED:
        return [position for position, value in samples.items() if value < 0]
    return [position for position, value in samples.items() if value == _FAILED_READ]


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
