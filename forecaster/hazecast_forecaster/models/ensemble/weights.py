"""The blend of `auto`: the weight of each member and the size of the band, by pollutant and lead.

Both are fitted to held-out errors. The members are blended between square roots of concentrations.
"""

from collections.abc import Mapping
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from hazecast.forecast.score_sums import LeadRange
from hazecast.forecast.types import HORIZON_HOURS, QUANTILE_LEVELS
from hazecast.measurements.quantities import POLLUTANTS
from hazecast_forecaster.data.arrays import FloatArray
from hazecast_forecaster.data.panel import LEADS
from hazecast_forecaster.models.ensemble.members import (
    ALL_YEAR_CLIMATOLOGY,
    CLIMATOLOGY,
    HAZENET,
    LAST_VALUE_SHARE,
    MEMBERS,
    PERSISTENCE,
    TREES,
    MemberForecasts,
)

PARTICLES = ("pm25", "pm10")

# A blend is fitted for each of these groups of leads, and interpolated between their middles.
_FITTED_LEADS = (
    LeadRange(1, 1),
    LeadRange(2, 3),
    LeadRange(4, 6),
    LeadRange(7, 12),
    LeadRange(13, 24),
    LeadRange(25, 48),
    LeadRange(49, 72),
    LeadRange(73, HORIZON_HOURS),
)
# [candidate, member]: every way to divide the whole weight among the members in tenths.
_TENTHS = [shares for shares in product(range(11), repeat=len(MEMBERS)) if sum(shares) == 10]
_CANDIDATES = np.array(_TENTHS, np.float32) / 10
# Held-out weeks hold few episodes, so candidates within about this share of the best error are averaged.
_ERROR_TOLERANCE = 0.004
# This is added to each error, so that a perfect candidate causes no division by zero.
_TINY_ERROR = 1e-9
# A pair is a forecast and its observation. The search uses a sample of them, to stay quick.
_MIN_PAIRS = 50
_MAX_PAIRS = 6_000
_MIN_WIDTH = 1e-3
_MIN_BAND_FACTOR = 0.2
_MAX_BAND_FACTOR = 5

# Held-out weeks share their season's luck with the training weeks around them. Without weather they
# therefore favour the network at long leads, where on another year it loses to climatology. So there the
# weights move to these, which did best in training on one Beijing year and scoring on the other (2013-15).
_FAR_WEIGHTS_OF_PARTICLES = {HAZENET: 0.2, CLIMATOLOGY: 0.4, ALL_YEAR_CLIMATOLOGY: 0.4}
_FAR_WEIGHTS_OF_GASES = {HAZENET: 0.5, CLIMATOLOGY: 0.5}
# The share that those fixed weights have at some leads. It is interpolated between them.
_FAR_SHARE_BY_LEAD = {24: 0.0, 36: 0.5, 60: 1.0}


class Blend(NamedTuple):
    """How the members' forecasts become one."""

    # [pollutant, lead, member]. They add up to 1.
    weights: FloatArray
    # [pollutant, lead, below and above]: what each side of the leading member's band is multiplied by.
    factors: FloatArray

    @classmethod
    def assumed(cls, *, has_network: bool) -> Self:
        """Return the blend for when there are no held-out errors to fit one to.

        It is half the network and half the trees, or else the last value fading into climatology.
        """
        shape = (len(POLLUTANTS), HORIZON_HOURS)
        weights = np.zeros((*shape, len(MEMBERS)), np.float32)
        if has_network:
            weights[:] = _member_vector({HAZENET: 0.5, TREES: 0.5})
        else:
            weights[..., MEMBERS.index(PERSISTENCE)] = LAST_VALUE_SHARE
            weights[..., MEMBERS.index(CLIMATOLOGY)] = 1 - LAST_VALUE_SHARE
        return cls(weights, factors=np.ones((*shape, 2), np.float32))

    @classmethod
    def fit(cls, members: MemberForecasts, observed: FloatArray, *, with_weather: bool) -> Self:
        """Fit a blend to the concentrations that were observed, as [origin, station, pollutant, lead].

        They are NaN where there is nothing to score. A pollutant with too few keeps the assumed blend.
        """
        blend = cls.assumed(has_network=True)
        for pollutant, name in enumerate(POLLUTANTS):
            middles = []
            weights = []
            factors = []
            for leads in _FITTED_LEADS:
                pairs = _scored_pairs(members, observed, pollutant, leads)
                if len(pairs.observed) < _MIN_PAIRS:
                    continue
                middle = (leads.first + leads.last) / 2
                best_weights = _best_weights(pairs)
                if not with_weather:
                    best_weights = _lean_on_climatology(best_weights, name, middle)
                middles.append(middle)
                weights.append(best_weights)
                factors.append(_band_factors(pairs, best_weights))
            if middles:
                blend.weights[pollutant] = _at_every_lead(middles, weights)
                blend.factors[pollutant] = _at_every_lead(middles, factors)
        return blend

    def quantiles(self, members: MemberForecasts) -> FloatArray:
        """Return the blended concentrations, as [station, pollutant, lead, quantile]."""
        median = np.sum(members.medians * self.weights, axis=-1)
        below, above = np.moveaxis(np.maximum(members.widths, _MIN_WIDTH) * self.factors, -1, 0)
        roots = np.stack([np.maximum(median - below, 0), median, median + above], axis=-1)
        return np.asarray(roots**2)


class _Pairs(NamedTuple):
    """The forecasts of one pollutant and one group of leads that have an observation."""

    # [pair, member], in square roots.
    medians: FloatArray
    # [pair, below and above], in square roots.
    widths: FloatArray
    # [pair], as concentrations.
    observed: FloatArray


def _scored_pairs(members: MemberForecasts, observed: FloatArray, pollutant: int, leads: LeadRange) -> _Pairs:
    cells = np.s_[:, :, pollutant, leads.first - 1 : leads.last]
    medians = members.medians[cells]
    is_scored = ~np.isnan(observed[cells]) & ~np.isnan(medians[..., MEMBERS.index(HAZENET)])
    return _Pairs(
        medians=medians[is_scored],
        widths=members.widths[cells][is_scored],
        observed=np.maximum(observed[cells][is_scored], 0),
    )


def _best_weights(pairs: _Pairs) -> FloatArray:
    """Return the mean of the candidates, each weighted by how near its absolute error is to the least."""
    sample = np.random.default_rng(0).permutation(len(pairs.observed))[:_MAX_PAIRS]
    # [pair, candidate]
    blended = (pairs.medians[sample] @ _CANDIDATES.T) ** 2
    errors = np.abs(blended - pairs.observed[sample, None]).mean(axis=0, dtype=float) + _TINY_ERROR
    merit = np.exp((1 - errors / errors.min()) / _ERROR_TOLERANCE)
    return np.asarray(np.average(_CANDIDATES, axis=0, weights=merit))


def _lean_on_climatology(weights: FloatArray, pollutant: str, lead: float) -> FloatArray:
    """Move fitted weights toward the fixed ones for far leads."""
    far_weights = _FAR_WEIGHTS_OF_PARTICLES if pollutant in PARTICLES else _FAR_WEIGHTS_OF_GASES
    share = np.interp(lead, list(_FAR_SHARE_BY_LEAD), list(_FAR_SHARE_BY_LEAD.values()))
    return np.asarray((1 - share) * weights + share * _member_vector(far_weights))


def _band_factors(pairs: _Pairs, weights: FloatArray) -> FloatArray:
    """Return the factors, below and above, that leave one observation in ten outside on each side."""
    excess = np.sqrt(pairs.observed) - pairs.medians @ weights
    distance_in_widths = np.stack([-excess, excess], axis=-1) / np.maximum(pairs.widths, _MIN_WIDTH)
    factors = np.quantile(distance_in_widths, max(QUANTILE_LEVELS), axis=0)
    return np.asarray(factors.clip(_MIN_BAND_FACTOR, _MAX_BAND_FACTOR))


def _at_every_lead(fitted_leads: list[float], rows: list[FloatArray]) -> FloatArray:
    """Interpolate rows that were fitted at some leads, and return [lead, column]."""
    return np.stack([np.interp(LEADS, fitted_leads, column) for column in np.transpose(rows)], axis=-1)


def _member_vector(weights: Mapping[str, float]) -> FloatArray:
    return np.array([weights.get(name, 0.0) for name in MEMBERS])
