import numpy as np
import pytest
from numpy import nan

from hazecast_forecaster.data.baseline import persistence_values
from hazecast_forecaster.data.panel import CONTEXT_HOURS
from hazecast_forecaster.data.splits import held_out_hours
from hazecast_forecaster.features.inputs import POLLUTANT_COLUMNS
from hazecast_forecaster.features.query import encode_at_origin
from hazecast_forecaster.features.scaling import Scaling
from hazecast_forecaster.models.persistence import predict_persistence
from hazecast_forecaster.training.skill import measure_skill
from tests.support.forecasting.panels import PM25, city_panel, pm25_panel


def test_the_last_value_goes_on_but_never_below_zero():
    panel = pm25_panel([5, 7, nan], [5, 7, -2], [nan, nan, nan])
    np.testing.assert_array_equal(persistence_values(panel)[:, PM25], [7, 0, nan])


def test_a_value_from_before_the_context_is_not_carried_on():
    assert np.isnan(persistence_values(pm25_panel([5] + [nan] * CONTEXT_HOURS))).all()


def test_persistence_has_no_skill_over_itself_where_values_are_negative():
    noise_around_zero = np.random.default_rng(0).normal(0, 2, 60 * 24)
    history = pm25_panel(noise_around_zero)
    assert measure_skill(predict_persistence, history, held_out_hours(history)) == pytest.approx(0, abs=1e-6)


def test_a_network_starts_from_the_same_values():
    panel = city_panel()
    panel.values[0, -1, PM25] = -3
    panel.values[1, -5:, PM25] = nan
    scaling = Scaling.fit(panel)
    features, _ = encode_at_origin(panel, scaling, window_hours=1)
    last = scaling.concentrations(features.hourly.column("value")[:, -1, POLLUTANT_COLUMNS])
    np.testing.assert_allclose(last[:, PM25], persistence_values(panel)[:, PM25], rtol=1e-4, atol=1e-6)
