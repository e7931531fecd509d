import numpy as np
import pytest

from hazecast.times import DAY
from hazecast_forecaster.postprocess.daily_distribution import Case, DayErrors, DayPair
from tests.support.data import at

START = at("2026-01-01")


def test_daily_probabilities_come_true_as_often_as_they_say():
    generator = np.random.default_rng(0)
    case = Case(is_city=True, with_weather=False, end_lead=40)
    forecast = generator.integers(30, 250, 4000)
    observed = np.round(forecast * generator.lognormal(0.1, 0.35, 4000)).astype(int)
    errors = DayErrors.fit(
        "cn", [DayPair(case, START + n * DAY, forecast[n], observed[n]) for n in range(2000)]
    )
    days = [errors.distribution(case, index, 500) for index in forecast[2000:]]
    probability = np.array([day.probability_above[150] for day in days])
    came = observed[2000:] > 150
    for group in (probability < 0.3, probability > 0.6):
        assert came[group].mean() == pytest.approx(probability[group].mean(), abs=0.05)
    inside = [day.low <= index <= day.high for day, index in zip(days, observed[2000:], strict=True)]
    assert np.mean(inside) == pytest.approx(0.8, abs=0.04)
    assert errors.distribution(case._replace(with_weather=True), 100, 500) is None


def test_one_calm_week_calibrates_nothing_and_a_calm_season_erases_no_episode():
    generator = np.random.default_rng(0)
    case = Case(is_city=True, with_weather=False, end_lead=40)

    def fitted(days):
        pairs = [DayPair(case, START + n % days * DAY, *generator.integers(40, 90, 2)) for n in range(5000)]
        return DayErrors.fit("cn", pairs).distribution(case, 300, 500)

    assert fitted(days=7) is None
    assert fitted(days=60).probability_above[200] > 0.7
