from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from statsmodels.tsa.seasonal import STL

from hazecast.forecasts import MODEL_NAMES
from hazecast.quantities import AMBIENT
from hazecast.times import DAY, HOUR
from hazecast_forecaster.cascade import forecast
from hazecast_forecaster.contract import CONTEXT_HOURS, NotEnoughHistoryError, Training, pack, unpack
from hazecast_forecaster.features import FILL_HOURS, Scaling, encode
from hazecast_forecaster.models import MODELS
from hazecast_forecaster.panel import Panel, fill_forward
from hazecast_forecaster.samples import Samples
from hazecast_forecaster.stl import stl_matrix
from hazecast_simulator.city import made_up_city
from tests.support.data import BEIJING, at

START = at("2026-01-01")


@cache
def city():
    stations = made_up_city(START, START + 60 * DAY, BEIJING)
    values = [
        [[hour.get(name, np.nan) for name in AMBIENT] for hour in hours.values()]
        for hours in stations.values()
    ]
    return Panel(tuple(place.id for place in stations), START, BEIJING, np.array(values, np.float32))


@cache
def fitted(name):
    return MODELS[name].fit(city(), Training(seed=0, steps=100))


@pytest.fixture(scope="module")
def predictors():
    return {name: model.load(unpack(pack(fitted(name).parameters))) for name, model in MODELS.items()}


@pytest.fixture
def recent():
    return city().window(city().end, CONTEXT_HOURS)


def test_the_api_knows_every_model():
    assert tuple(MODELS) == MODEL_NAMES


@pytest.mark.parametrize("name", MODELS)
def test_every_measured_pollutant_gets_ordered_quantiles(predictors, recent, name):
    outlook = forecast(name, predictors, recent)
    measured = ~np.isnan(recent.pollutants[:, -1])
    assert (outlook.made_by == np.where(measured, name, None)).all()
    quantiles = outlook.quantiles[measured]
    assert quantiles.shape == (32, 72, 3)
    assert (quantiles >= 0).all()
    assert (np.diff(quantiles) >= 0).all()


@pytest.mark.parametrize("name", ["rnn", "stl-convlstm-gru"])
def test_a_network_learns(name):
    assert fitted(name).skill > 0.1


def test_fallbacks_carry_their_own_name_and_the_reason(predictors, recent):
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
        MODELS[name].fit(city().window(START + 5 * DAY, 120), Training(0, 10))


def test_climatology_knows_the_daily_cycle(predictors, recent):
    ozone = forecast("climatology", predictors, recent).quantiles[0, 5, :24, 1]
    assert 12 <= ozone.argmax() <= 16


def test_gaps_are_filled_from_the_past_and_only_so_far():
    values = np.array([np.nan, 1, np.nan, np.nan, np.nan, 5]).reshape(1, -1, 1)
    np.testing.assert_array_equal(fill_forward(values, 2).ravel(), [np.nan, 1, 1, 1, np.nan, 5])


def test_live_features_equal_those_of_training():
    panel = city().window(city().end, 600)
    panel.values[np.random.default_rng(0).random(panel.values.shape) < 0.7] = np.nan
    scaling = Scaling.fit(panel)
    live = encode(panel.window(panel.start + 400 * HOUR, 168 + FILL_HOURS + 1), scaling)
    np.testing.assert_array_equal(live.grid[:, -168:], encode(panel, scaling).grid[:, 232:400])


def test_no_target_is_in_both_training_and_validation():
    panel = city().window(city().end, city().hours)
    panel.values[..., 0] = np.arange(panel.hours)  # each value names its hour
    features, generator = encode(panel, Scaling.fit(panel)), np.random.default_rng(0)
    train, validate = (
        Samples(panel, features, 24, held_out=side).draw(generator, 500).targets[:, 0]
        for side in (False, True)
    )
    assert np.intersect1d(train, validate).size == 0


def test_the_stl_matrix_agrees_with_statsmodels():
    window = city().values[0, :168, 0].astype(float)
    expected = STL(window, period=24).fit()
    np.testing.assert_allclose(
        stl_matrix(168, 24) @ window, [expected.trend, expected.seasonal, expected.resid], atol=1e-9
    )
