import numpy as np
import pytest

from hazecast_forecaster.features.encode import DIFFERENCE_GAIN
from hazecast_forecaster.features.lags import WINDOW_HOURS
from hazecast_forecaster.features.query import encode_at_origin
from hazecast_forecaster.features.scaling import Scaling
from hazecast_forecaster.features.summary import summarise
from tests.support.forecasting.panels import PM25, pm25_panel


def pm25_features(panel):
    """Return the features of PM2.5 at the first station by name. They are in square roots, unscaled."""
    table = summarise(*encode_at_origin(panel, Scaling.identity(), WINDOW_HOURS)).pollutants
    return dict(zip(table.names, table.values[0, PM25], strict=True))


def test_the_lags_are_what_their_names_say():
    roots = 8 + 0.01 * np.arange(-WINDOW_HOURS, 1)
    features = pm25_features(pm25_panel(roots**2))
    assert features["value"] == pytest.approx(8)
    assert features["change_1h"] == pytest.approx(0.01 * DIFFERENCE_GAIN, abs=1e-4)
    assert features["change_6h"] == pytest.approx(0.06, abs=1e-4)
    assert features["change_24h"] == pytest.approx(0.24, abs=1e-4)
    assert features["mean_24h"] == pytest.approx(roots[-24:].mean())
    assert features["mean_days_2_to_3"] == pytest.approx(roots[-72:-24].mean(), abs=0.01)


def test_a_dirtier_neighbour_shows_on_its_own_side():
    here, to_the_north = (40, 116), (40.05, 116)
    features = pm25_features(pm25_panel([16] * 48, [25] * 48, coordinates=[here, to_the_north]))
    assert features["difference_neighbour_1"] == pytest.approx(DIFFERENCE_GAIN)
    assert features["difference_north"] == pytest.approx(DIFFERENCE_GAIN, rel=0.05)
    assert features["difference_south"] == 0
