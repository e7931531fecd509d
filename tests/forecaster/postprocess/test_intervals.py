import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazecast.forecast.score_sums import LEAD_GROUPS, HourlySums, ScoreSums
from hazecast.times import DAY
from hazecast_forecaster.models.ensemble.weights import Blend, Members
from hazecast_forecaster.models.neural.paper_baselines import PUBLISHED
from hazecast_forecaster.postprocess.adaptive_intervals import Adaptation, widened
from hazecast_forecaster.postprocess.daily_distribution import Case, DayErrors, DayPair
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


def test_a_band_that_is_too_narrow_on_one_side_mends_itself():
    generator, adaptation, missed = np.random.default_rng(0), Adaptation(), []
    for day in range(100):
        below, above = adaptation.factors(START + day * DAY)[0, 0] * (1.28, 0.7)
        errors = generator.normal(size=200)
        missed.append([np.mean(errors < -below), np.mean(errors > above)])
        sums = HourlySums(200, 0, 0, *np.multiply(missed[-1], 200))
        adaptation.add(START + day * DAY, ScoreSums({("pm25", LEAD_GROUPS[0]): sums}), LEAD_GROUPS[0])
    assert missed[0][1] > 0.2
    assert np.mean(missed[-30:], axis=0) == pytest.approx([0.1, 0.1], abs=0.02)
    assert (adaptation.factors(START + 100 * DAY)[1:] == 1).all()


@given(
    st.lists(st.floats(0, 5000, width=32), min_size=3, max_size=3), st.floats(0.4, 2.5), st.floats(0.4, 2.5)
)
def test_widening_never_crosses_or_goes_negative(quantiles, below, above):
    low, median, high = widened(np.array(sorted(quantiles), np.float32), np.array([below, above]))
    assert 0 <= low <= median <= high
    assert median == sorted(quantiles)[1]


def test_daily_probabilities_come_true_as_often_as_they_say():
    generator, case = np.random.default_rng(0), Case(is_city=True, with_weather=False, end_lead=40)
    forecast = generator.integers(30, 250, 4000)
    observed = np.round(forecast * generator.lognormal(0.1, 0.35, 4000)).astype(int)
    errors = DayErrors.fit(
        "cn", [DayPair(case, START + n * DAY, forecast[n], observed[n]) for n in range(2000)]
    )
    days = [errors.distribution(case, each, 500) for each in forecast[2000:]]
    probability, came = np.array([day.probability_above[150] for day in days]), observed[2000:] > 150
    for group in (probability < 0.3, probability > 0.6):
        assert came[group].mean() == pytest.approx(probability[group].mean(), abs=0.05)
    inside = [day.low <= each <= day.high for day, each in zip(days, observed[2000:], strict=True)]
    assert np.mean(inside) == pytest.approx(0.8, abs=0.04)
    assert errors.distribution(case._replace(with_weather=True), 100, 500) is None


def test_one_calm_week_calibrates_nothing_and_a_calm_season_erases_no_episode():
    generator, case = np.random.default_rng(0), Case(is_city=True, with_weather=False, end_lead=40)

    def fitted(days):
        pairs = [DayPair(case, START + n % days * DAY, *generator.integers(40, 90, 2)) for n in range(5000)]
        return DayErrors.fit("cn", pairs).distribution(case, 300, 500)

    assert fitted(days=7) is None
    assert fitted(days=60).probability_above[200] > 0.7


def test_the_search_finds_each_branch_its_own_learning_rate():
    architecture, best_rates, done = PUBLISHED[1], {"trend": 1e-3, "season": 9e-3, "remainder": 3e-3}, []
    for _ in range(31):
        hypers = propose(architecture, done)
        error = sum(np.log(hypers[branch].learning_rate / rate) ** 2 for branch, rate in best_rates.items())
        done.append(
            Trial("", "", START, {branch: hyper._asdict() for branch, hyper in hypers.items()}, error)
        )
    assert min(trial.error for trial in done) < 0.1 * done[0].error
