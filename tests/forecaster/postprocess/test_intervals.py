import numpy as np
import pytest

from hazecast_forecaster.models.ensemble.weights import Blend, Members
from hazecast_forecaster.models.neural.paper_baselines import PUBLISHED
from hazecast_forecaster.training.tuning import propose
from hazecast_store.tables.tuning_trials import Trial
from tests.support.data import at

START = at("2026-01-01")


def test_a_blend_follows_the_best_member_by_lead_and_its_band_holds_four_in_five():
    generator = np.random.default_rng(0)
    truth = generator.uniform(5, 12, (60, 5, 6, 97))
    spreads = np.full((97, 5), 2.0)
    spreads[:6, 1], spreads[6:, 0] = 0.2, 0.5
    members = Members(
        truth[..., None] + generator.normal(0, spreads, (*truth.shape, 5)), np.full((*truth.shape, 2), 1.0)
    )
    blend = Blend.fit(members, truth**2, with_weather=True)
    assert blend.weights[0, [0, 3, 30]].argmax(axis=1).tolist() == [1, 1, 0]
    assert Blend.fit(members, truth**2, with_weather=False).weights[0, 70, 3:].sum() == pytest.approx(0.8)
    low, _, high = np.moveaxis(blend.quantiles(members), -1, 0)
    assert np.mean((low <= truth**2) & (truth**2 <= high)) == pytest.approx(0.8, abs=0.02)


def test_the_search_finds_each_branch_its_own_learning_rate():
    architecture, best_rates, done = PUBLISHED[1], {"trend": 1e-3, "season": 9e-3, "remainder": 3e-3}, []
    for _ in range(31):
        hypers = propose(architecture, done)
        error = sum(np.log(hypers[branch].learning_rate / rate) ** 2 for branch, rate in best_rates.items())
        done.append(
            Trial("", "", START, {branch: hyper._asdict() for branch, hyper in hypers.items()}, error)
        )
    assert min(trial.error for trial in done) < 0.1 * done[0].error
