import numpy as np
import pytest

from hazecast_forecaster.models.ensemble.members import (
    ALL_YEAR_CLIMATOLOGY,
    CLIMATOLOGY,
    HAZENET,
    MEMBERS,
    TREES,
    MemberForecasts,
)
from hazecast_forecaster.models.ensemble.weights import Blend
from tests.support.forecasting.panels import PM25

# [origin, station, pollutant, lead]
TRUE_ROOTS = np.random.default_rng(0).uniform(5, 12, (60, 5, 6, 97))


@pytest.fixture(scope="module")
def members():
    """The trees are good for six hours, the network after that, and the others never."""
    spreads = np.full((97, len(MEMBERS)), 2.0)
    spreads[:6, MEMBERS.index(TREES)] = 0.2
    spreads[6:, MEMBERS.index(HAZENET)] = 0.5
    errors = np.random.default_rng(1).normal(0, spreads, (*TRUE_ROOTS.shape, len(MEMBERS)))
    return MemberForecasts(TRUE_ROOTS[..., None] + errors, widths=np.ones((*TRUE_ROOTS.shape, 2)))


def weights_at(blend, lead):
    return dict(zip(MEMBERS, blend.weights[PM25, lead - 1], strict=True))


def test_a_blend_follows_the_best_member_by_lead_and_its_band_holds_four_in_five(members):
    observed = TRUE_ROOTS**2
    blend = Blend.fit(members, observed, with_weather=True)
    for lead, best in {1: TREES, 4: TREES, 31: HAZENET}.items():
        weights = weights_at(blend, lead)
        assert max(weights, key=weights.get) == best
    low, _, high = np.moveaxis(blend.quantiles(members), -1, 0)
    assert np.mean((low <= observed) & (observed <= high)) == pytest.approx(0.8, abs=0.02)


def test_without_weather_far_leads_lean_on_climatology(members):
    weights = weights_at(Blend.fit(members, TRUE_ROOTS**2, with_weather=False), lead=71)
    assert weights[CLIMATOLOGY] + weights[ALL_YEAR_CLIMATOLOGY] == pytest.approx(0.8)
