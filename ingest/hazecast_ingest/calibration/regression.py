"""Fitting a sensor to a reference, on the hours that both have. No I/O."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import compress
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hazecast.errors import HazecastError
from hazecast.measurements.calibration import Correction, Form, dried
from hazecast.measurements.quantities import Pollutant
from hazecast.measurements.units import MASS_PER_VOLUME
from hazecast.times import HOUR

Array: TypeAlias = NDArray[Any]

MIN_HOURS = 72
# Each fifth of the period is held out in turn. Neighbouring hours are alike, so the fifths are unbroken.
FOLDS = 5
# A form with humidity must beat the line by this much, and in all folds but one. More terms can hurt.
WORTH_A_TERM = 0.95
MAX_OFFSET_HOURS = 14
# One hour in which either instrument failed would decide a least-squares fit. It is left out if the two
# differ by this factor, and by this many times what they do in 95% of hours.
_WILD_FACTOR, _WILD_RESIDUALS = 4, 10
_KAPPAS = np.geomspace(0.005, 1.0, 24).round(3)


class Target(NamedTuple):
    """The US EPA's performance targets for air sensors, as its sensortoolkit has them."""

    r2: float
    slope_within: float
    intercept_within: float
    rmse: float
    # Where this is given, meeting it in place of `rmse` will do.
    nrmse: float | None = None


def _gas(name: Pollutant, r2: float, slope: float, intercept: float, rmse: float) -> Target:
    """From ppb, or ppm for CO."""
    per_volume = float(MASS_PER_VOLUME[name])
    return Target(r2, slope, round(intercept * per_volume, 2), round(rmse * per_volume, 2))


EPA_TARGETS: dict[Pollutant, Target] = {
    "pm25": Target(0.7, 0.35, 5, 7, 0.3),
    "pm10": Target(0.7, 0.35, 10, 14, 0.3),
    "o3": _gas("o3", 0.8, 0.2, 5, 5),
    "no2": _gas("no2", 0.7, 0.35, 5, 15),
    "so2": _gas("so2", 0.7, 0.35, 5, 15),
    "co": _gas("co", 0.8, 0.2, 0.05, 0.15),
}


class Agreement(NamedTuple):
    """Of the sensor regressed on the reference."""

    r2: float
    slope: float
    intercept: float
    rmse: float
    nrmse: float

    @classmethod
    def of(cls, sensor: Array, reference: Array) -> "Agreement":
        slope, intercept = np.polyfit(reference, sensor, 1)
        rmse = _rmse(sensor, reference)
        return cls(
            *map(
                float,
                (np.corrcoef(sensor, reference)[0, 1] ** 2, slope, intercept, rmse, rmse / reference.mean()),
            )
        )

    def meets(self, target: Target) -> dict[str, bool]:
        return {
            "r2": self.r2 >= target.r2,
            "slope": abs(self.slope - 1) <= target.slope_within,
            "intercept": abs(self.intercept) <= target.intercept_within,
            "rmse": self.rmse <= target.rmse or self.nrmse <= (target.nrmse or 0),
        }


@dataclass(frozen=True)
class Fit:
    hours: list[datetime]
    raw: Array
    reference: Array
    # Each hour by a fit that did not see it.
    held_out: Array
    held_out_rmse: dict[Form, float]
    # Fitted on all hours.
    correction: Correction
    # Shared hours that are not among `hours`, as the two are wildly apart.
    left_out: list[datetime]


def fit(
    raw: Mapping[datetime, float],
    humidity: Mapping[datetime, float],
    reference: Mapping[datetime, float],
    pollutant: Pollutant,
    form: Form | None = None,
) -> Fit:
    """Without a form, the one that does best on held-out hours."""
    hours = sorted(raw.keys() & reference.keys())
    humid_hours = [hour for hour in hours if hour in humidity]
    forms: list[Form] = [form] if form else ["line"]
    if not form and len(humid_hours) >= max(0.9 * len(hours), MIN_HOURS):
        forms += ["line-humidity", "kohler"] if pollutant in ("pm25", "pm10") else ["line-humidity"]
    hours = hours if forms == ["line"] else humid_hours
    if len(hours) < MIN_HOURS:
        raise HazecastError(
            f"The node and the reference share {len(hours)} valid "
            f"hours{' with humidity' * (forms != ['line'])}, and a "
            f"fit needs {MIN_HOURS}. Choose a longer period; the EPA asks for 30 days."
        )
    x, wet, y = (np.array([series.get(hour, 0.0) for hour in hours]) for series in (raw, humidity, reference))
    wild = _is_wild(x, y)
    hours, left_out = (list(compress(hours, mask)) for mask in (~wild, wild))
    x, wet, y = x[~wild], wet[~wild], y[~wild]
    if not (x.std() and y.std()):
        raise HazecastError(
            "The node or the reference never changes in that period, so nothing can be fitted. Check both."
        )
    folds = np.array_split(np.arange(len(hours)), FOLDS)
    predicted = {each: np.concatenate(list(_held_out(each, x, wet, y, folds))) for each in forms}
    errors = {each: _rmse(values, y) for each, values in predicted.items()}

    def earns_its_terms(each: Form) -> bool:
        wins = sum(_rmse(predicted[each][at], y[at]) < _rmse(predicted[forms[0]][at], y[at]) for at in folds)
        return errors[each] < WORTH_A_TERM * errors[forms[0]] and wins >= FOLDS - 1

    best = min([forms[0], *filter(earns_its_terms, forms[1:])], key=errors.__getitem__)
    return Fit(hours, x, y, predicted[best], errors, _fitted(best, x, wet, y), left_out)


def clock_offset_hours(raw: Mapping[datetime, float], reference: Mapping[datetime, float]) -> int:
    """By how much the node's series is late, if the two agree clearly better when shifted."""

    def correlation(late: int) -> float:
        pairs = np.array(
            [(raw[at], value) for hour, value in reference.items() if (at := hour + late * HOUR) in raw]
        )
        if len(pairs) < MIN_HOURS // 2:
            return -1.0
        pairs = np.minimum(pairs, np.quantile(pairs, 0.99, axis=0))  # so that no wild hour decides
        return float(np.corrcoef(pairs.T)[0, 1]) if pairs.std(axis=0).all() else -1.0

    by_shift = {late: correlation(late) for late in range(-MAX_OFFSET_HOURS, MAX_OFFSET_HOURS + 1)}
    best = max(by_shift, key=by_shift.__getitem__)
    return best if by_shift[best] > 0.5 and 1 - by_shift[best] < 0.8 * (1 - by_shift[0]) else 0


def _is_wild(x: Array, y: Array) -> Array:
    if np.median(x) <= 0 or np.median(y) <= 0:
        return np.zeros(len(x), bool)
    scaled = x * np.median(y) / np.median(x)
    residuals = np.abs(scaled - y)
    is_far = np.maximum(scaled, y) > _WILD_FACTOR * np.minimum(scaled, y)
    return np.asarray(is_far & (residuals > _WILD_RESIDUALS * np.quantile(residuals, 0.95)))


def _held_out(form: Form, x: Array, wet: Array, y: Array, folds: list[Array]) -> Iterator[Array]:
    for held in folds:
        correction = _fitted(form, *(np.delete(each, held) for each in (x, wet, y)))
        yield np.array(list(map(correction.apply, x[held], wet[held])))


def _fitted(form: Form, x: Array, wet: Array, y: Array) -> Correction:
    def solve(*terms: Array) -> tuple[list[float], float]:
        design = np.column_stack([*terms, np.ones(len(y))])
        weights = np.linalg.lstsq(design, y)[0]
        return [float(f"{each:.6g}") for each in weights], _rmse(design @ weights, y)

    if form == "line":
        (slope, intercept), _ = solve(x)
        return Correction(form=form, slope=slope, intercept=intercept)
    if form == "line-humidity":
        (slope, per_humidity, intercept), _ = solve(x, wet)
        return Correction(form=form, slope=slope, intercept=intercept, per_humidity=per_humidity)
    if form == "kohler":
        tried = {
            float(k): solve(
                np.array([dried(*pair, k) for pair in zip(x.tolist(), wet.tolist(), strict=True)])
            )
            for k in _KAPPAS
        }
        kappa = min(tried, key=lambda k: tried[k][1])
        return Correction(form=form, kappa=kappa, slope=tried[kappa][0][0], intercept=tried[kappa][0][1])
    return Correction(form=form)


def _rmse(values: Array, reference: Array) -> float:
    return float(np.sqrt(np.mean((values - reference) ** 2)))
