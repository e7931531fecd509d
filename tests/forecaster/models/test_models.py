from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from hazecast.forecast.types import MODEL_NAMES
from hazecast.measurements.quantities import AMBIENT, WEATHER
from hazecast.times import DAY, HOUR
from hazecast_forecaster.data.arrays import fill_forward
from hazecast_forecaster.data.panel import CONTEXT_HOURS, Panel
from hazecast_forecaster.errors import NotEnoughHistoryError
from hazecast_forecaster.features.encode import FILL_HOURS, Scaling, encode
from hazecast_forecaster.features.sampler import Samples, held_out_hours
from hazecast_forecaster.features.stl import decompose, stl_matrix
from hazecast_forecaster.features.weather_forecast import covered_leads
from hazecast_forecaster.inference.fallbacks import forecast
from hazecast_forecaster.inference.predict import make_forecast
from hazecast_forecaster.models.base import TrainingOptions, pack, unnested, unpack
from hazecast_forecaster.models.registry import MODELS
from hazecast_forecaster.scoring.validation import skill
from hazecast_simulator.data.synthetic_city import made_up_city
from tests.support.data import BEIJING, at

START = at("2026-01-01")


@cache
def city():
    stations = made_up_city(START, START + 120 * DAY, BEIJING)
    values = [
        [[hour.get(name, np.nan) for name in AMBIENT] for hour in hours.values()]
        for hours in stations.values()
    ]
    return Panel(
        tuple(place.id for place in stations),
        START,
        BEIJING,
        np.array(values, np.float32),
        np.random.default_rng(0).uniform(40, 40.3, (len(stations), 2)),
    )


@cache
def predictor(name):
    if name == "hazenet":
        return MODELS[name].load(unnested(name, fitted("auto")))
    return MODELS[name].load(fitted(name))


@cache
def fitted(name):
    return unpack(
        pack(MODELS[name].fit(city(), TrainingOptions(seed=0, steps=150 if name == "auto" else 40)))
    )


@pytest.fixture
def predictors(request):
    """The baselines, and the model that the test is about."""
    name = getattr(request.node, "callspec", SimpleNamespace(params={})).params.get("name", "rnn")
    return {each: predictor(each) for each in (name, "persistence", "climatology")}


@pytest.fixture
def recent():
    return city().window(city().end, CONTEXT_HOURS)


def test_the_api_knows_every_model():
    assert set(MODELS) == set(MODEL_NAMES)


@pytest.mark.parametrize("name", MODELS)
def test_every_measured_pollutant_gets_ordered_quantiles(predictors, recent, name):
    outlook = forecast(name, predictors, recent)
    measured = ~np.isnan(recent.pollutants[:, -1])
    assert (outlook.made_by == np.where(measured, name, None)).all()
    quantiles = outlook.quantiles[measured]
    assert quantiles.shape == (34, 97, 3)
    assert (quantiles >= 0).all()
    assert (np.diff(quantiles) >= 0).all()


@pytest.mark.parametrize("name", [name for name in MODELS if name not in ("persistence", "climatology")])
def test_a_model_learns(name):
    assert skill(predictor(name), city(), held_out_hours(city()) & (np.arange(city().hours) % 23 == 0)) > 0


def test_fallbacks_carry_their_own_name_and_the_reason(predictors, recent):
    predictors["stl-convlstm-gru"] = predictor("stl-convlstm-gru")
    recent.values[0, :, 6:] = np.nan  # no weather sensors
    recent.values[1, -30:, 0] = np.nan  # a gap in PM2.5
    recent.values[2, :-5] = np.nan  # a new station
    recent = replace(recent, station_ids=(*recent.station_ids[:2], "new", *recent.station_ids[3:]))
    outlook = forecast("stl-convlstm-gru", predictors, recent)
    assert list(zip(outlook.made_by[:4, 0], outlook.reasons[:4, 0], strict=True)) == [
        ("rnn", "no weather in the last 24 hours"),
        ("climatology", "no value in the last 24 hours"),
        ("persistence", "under 48 hours of recent history"),
        ("stl-convlstm-gru", None),
    ]
    assert (outlook.quantiles[2, 0, :, 1] == recent.values[2, -1, 0]).all()


@pytest.mark.parametrize("name", ["climatology", "rnn"])
def test_too_little_history_is_said(name):
    with pytest.raises(NotEnoughHistoryError, match="days of hourly values"):
        MODELS[name].fit(city().window(START + 5 * DAY, 120), TrainingOptions(0, 10))


def test_climatology_knows_the_daily_cycle(predictors, recent):
    ozone = forecast("climatology", predictors, recent).quantiles[0, 5, :24, 1]
    assert 12 <= ozone.argmax() <= 16


def test_gaps_are_filled_from_the_past_and_only_so_far():
    values = np.array([np.nan, 1, np.nan, np.nan, np.nan, 5]).reshape(1, -1, 1)
    np.testing.assert_array_equal(fill_forward(values, 2).ravel(), [np.nan, 1, 1, 1, np.nan, 5])


def test_live_features_equal_those_of_training():
    panel = city().window(city().end, 2000)
    panel.values[np.random.default_rng(0).random(panel.values.shape) < 0.7] = np.nan
    scaling = Scaling.fit(panel)
    live = encode(panel.window(panel.start + 400 * HOUR, 168 + FILL_HOURS + 1), scaling)
    np.testing.assert_array_equal(live.grid[:, -168:], encode(panel, scaling).grid[:, 232:400])


def test_no_target_is_in_both_training_and_validation():
    panel = city().window(city().end, city().hours)
    panel.values[..., 0] = np.arange(panel.hours)  # each value names its hour
    features, generator = encode(panel, Scaling.fit(panel)), np.random.default_rng(0)
    sides = (Samples(panel, features, held_out_hours(panel) == side) for side in (False, True))
    train, validate = (side.targets(side.draw(generator, 500))[:, 0] for side in sides)
    assert np.isfinite(validate).any()
    assert np.intersect1d(train, validate).size == 0


@pytest.mark.parametrize("period", [24, 230])
def test_the_stl_matrix_agrees_with_statsmodels(period):
    matrix = stl_matrix(period)
    window = city().values[0, : matrix.shape[-1], 0].astype(float)
    np.testing.assert_allclose(matrix @ window, decompose(window, period), atol=1e-9)
    assert matrix.shape[-1] + FILL_HOURS + 1 <= CONTEXT_HOURS


@pytest.mark.parametrize("name", ["hazenet", "auto"])
def test_future_weather_is_used_where_it_reaches(predictors, name):
    origin = city().end - 5 * DAY
    recent, future = city().window(origin, CONTEXT_HOURS), city().observed_future(origin)
    future[:, 48:] = np.nan
    calm, gale = (
        forecast(name, predictors, replace(recent, future=_with_wind(future, speed))) for speed in (0.5, 7)
    )
    assert calm.used_weather.tolist() == [True] * 48 + [False] * 49
    assert not forecast(name, predictors, recent).used_weather.any()
    assert gale.quantiles[:, 0, 24:48, 1].mean() < 0.9 * calm.quantiles[:, 0, 24:48, 1].mean()


def _with_wind(future, speed_m_s):
    changed = future.copy()
    changed[..., WEATHER.index("wind_speed")] = future[..., WEATHER.index("wind_speed")] * 0 + speed_m_s
    return changed


@pytest.mark.parametrize("name", ["auto"])
def test_stations_join_leave_and_go_silent_without_retraining(predictors, recent, name):
    whole = forecast(name, predictors, recent)
    changed = replace(
        recent.of_stations(np.array([0, 1, 2, 2])), station_ids=(*recent.station_ids[:3], "new")
    )
    changed.values[1, -100:], changed.coordinates[3] = np.nan, np.nan
    result = forecast(name, predictors, changed)
    assert result.made_by[:, 0].tolist() == ["auto", "climatology", "auto", "auto"]
    np.testing.assert_allclose(
        result.quantiles[[0, 3], 0, :6, 1], whole.quantiles[[0, 2], 0, :6, 1], rtol=0.25
    )


@pytest.mark.parametrize("name", ["auto"])
def test_days_have_a_range_and_probabilities_that_agree(predictors, name):
    recent = city().window(city().end - 14 * HOUR, CONTEXT_HOURS)
    days = make_forecast(name, predictors, recent, "cn", None).station_days[4]
    assert [day.start.astimezone(BEIJING).day for day in days] == [30, 1, 2, 3]
    for day in days[1:2]:
        assert day.aqi_low < day.aqi < day.aqi_high
        assert list(day.probability_above.values()) == sorted(day.probability_above.values(), reverse=True)
        assert (day.probability_above[100] > 0.5) == (day.aqi > 100)
    assert make_forecast(name, predictors, recent, "us-2024", None).city_days[1].probability_above is None


def test_a_day_of_weather_is_too_little_to_learn_from():
    panel = city().window(city().end, city().hours)
    panel.values[:, :-24, 6:] = np.nan
    features = encode(replace(panel, future=city().observed_future(START)), Scaling.fit(panel))
    assert not covered_leads(features).any()


def test_two_weeks_are_enough_for_auto():
    short = city().window(START + 14 * DAY, 14 * 24)
    auto = MODELS["auto"].load(MODELS["auto"].fit(short, TrainingOptions(0, 10)))
    quantiles = forecast("auto", {"auto": auto}, short.window(short.end, CONTEXT_HOURS)).quantiles
    np.testing.assert_allclose(quantiles[:, 0, 0, 1], short.values[:, -1, 0], rtol=1e-5)
    assert (np.diff(quantiles[:, 0]) > 0).all()
