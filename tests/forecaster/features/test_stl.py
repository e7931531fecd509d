import numpy as np
import pytest

from hazecast_forecaster.data.panel import CONTEXT_HOURS
from hazecast_forecaster.features.encode import LOOK_BACK_HOURS
from hazecast_forecaster.features.stl import decompose, stl_matrix, window_hours
from tests.support.forecasting.panels import PM25, city_panel


@pytest.mark.parametrize("period_hours", [24, 230])
def test_the_stl_matrix_agrees_with_statsmodels(period_hours):
    window = city_panel().values[0, : window_hours(period_hours), PM25].astype(float)
    np.testing.assert_allclose(stl_matrix(period_hours) @ window, decompose(window, period_hours), atol=1e-9)
    assert len(window) + LOOK_BACK_HOURS <= CONTEXT_HOURS
