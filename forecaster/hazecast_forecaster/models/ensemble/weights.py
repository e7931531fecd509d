"""Blending models by pollutant and lead, and sizing the band, both from held-out errors.

Everything here works between square roots of concentrations.
"""

from itertools import product
from typing import NamedTuple, Self

import numpy as np

from hazecast.forecast.types import HORIZON_HOURS, QUANTILE_LEVELS
from hazecast.measurements.quantities import POLLUTANTS
from hazecast_forecaster.data.panel import Array

MEMBERS = ("hazenet", "trees", "persistence", "climatology", "all-year climatology")
_LEADS = np.arange(1, HORIZON_HOURS + 1)
# Weights and widths are fitted for these leads, and interpolated between their middles.
_GROUPS = ((1, 1), (2, 3), (4, 6), (7, 12), (13, 24), (25, 48), (49, 72), (73, HORIZON_HOURS))
_CANDIDATES = (
    np.array([each for each in product(range(11), repeat=len(MEMBERS)) if sum(each) == 10], np.float32) / 10
)
# Held-out weeks hold few episodes, so blends within about this share of the best error are averaged.
_TOLERANCE = 0.004
_MAX_PAIRS = 6_000
_MIN_PAIRS = 50
_MIN_WIDTH = 1e-3
# Held-out weeks share their season's luck with the training weeks around them. Without weather they
# therefore favour the network at long leads, where on another year it loses to climatology. So there the
# weights move to these, which did best in training on one Beijing year and scoring on the other (2013-15).
_FAR_WEIGHTS = {"particles": np.array([0.2, 0, 0, 0.4, 0.4]), "gases": np.array([0.5, 0, 0, 0.5, 0])}
_FAR_SHARE_BY_LEAD = ((24, 36, 60), (0, 0.5, 1))


class Members(NamedTuple):
    """The last axes of both are [station, pollutant, lead, ...]."""

    # ... of MEMBERS. One that has no answer repeats another's.
    medians: Array
    # ... of below and above: how far q10 and q90 lie from the median.
    widths: Array


class Blend(NamedTuple):
    # [pollutant, lead, member]
    weights: Array
    # [pollutant, lead, below and above]
    factors: Array

    @classmethod
    def assumed(cls, *, has_network: bool) -> Self:
        """Without held-out errors: the network and the trees, or else the last value fading."""
        weights = np.zeros((len(POLLUTANTS), HORIZON_HOURS, len(MEMBERS)), np.float32)
        if has_network:
            weights[..., :2] = 0.5
        else:
            weights[..., 2], weights[..., 3] = memory(), 1 - memory()
        return cls(weights, np.ones((*weights.shape[:2], 2), np.float32))

    @classmethod
    def fit(cls, members: Members, observed: Array, *, with_weather: bool) -> Self:
        """`observed` is in real units, NaN where there is nothing to score."""
        blend = cls.assumed(has_network=True)
        for pollutant, name in enumerate(POLLUTANTS):
            fitted, far = {}, _FAR_WEIGHTS["particles" if name in ("pm25", "pm10") else "gases"]
            for first, last in _GROUPS:
                seen = observed[..., pollutant, first - 1 : last]
                medians, widths = (each[..., pollutant, first - 1 : last, :] for each in members)
                if (scored := ~np.isnan(seen + medians[..., 0])).sum() >= _MIN_PAIRS:
                    middle, real = (first + last) / 2, np.maximum(seen[scored], 0)
                    share = 0 if with_weather else np.interp(middle, *_FAR_SHARE_BY_LEAD)
                    weights = (1 - share) * _best_weights(medians[scored], real) + share * far
                    fitted[middle] = [
                        *weights,
                        *_band_factors(medians[scored] @ weights, widths[scored], real),
                    ]
            if fitted:
                by_lead = np.stack(
                    [
                        np.interp(_LEADS, list(fitted), column)
                        for column in np.transpose(list(fitted.values()))
                    ],
                    -1,
                )
                blend.weights[pollutant], blend.factors[pollutant] = np.split(
                    by_lead, [len(MEMBERS)], axis=-1
                )
        return blend

    def quantiles(self, members: Members) -> Array:
        median = np.sum(members.medians * self.weights, axis=-1)
        below, above = np.moveaxis(np.maximum(members.widths, _MIN_WIDTH) * self.factors, -1, 0)
        return np.asarray(np.stack([np.maximum(median - below, 0), median, median + above], axis=-1) ** 2)


def memory() -> Array:
    """[pollutant, lead]: the share of the last value assumed to remain. Traffic and sun act in hours."""
    fading_hours = {"no2": 12, "o3": 8}
    return np.array([np.exp(-(_LEADS - 1) / fading_hours.get(name, 30)) for name in POLLUTANTS])


def _best_weights(medians: Array, observed: Array) -> Array:
    some = np.random.default_rng(0).permutation(len(observed))[:_MAX_PAIRS]
    errors = (
        np.abs((medians[some] @ _CANDIDATES.T) ** 2 - observed[some, None]).mean(axis=0, dtype=float) + 1e-9
    )
    return np.asarray(
        np.average(_CANDIDATES, axis=0, weights=np.exp((1 - errors / errors.min()) / _TOLERANCE))
    )


def _band_factors(medians: Array, widths: Array, observed: Array) -> Array:
    """Those that leave one observation in ten outside on each side."""
    outside = (np.sqrt(observed) - medians)[:, None] * (-1, 1) / np.maximum(widths, _MIN_WIDTH)
    return np.asarray(np.quantile(outside, QUANTILE_LEVELS[-1], axis=0).clip(0.2, 5))
