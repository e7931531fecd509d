import numpy as np

from hazecast_forecaster.data.splits import held_out_hours
from hazecast_forecaster.features.encode import encode
from hazecast_forecaster.features.scaling import Scaling
from hazecast_forecaster.features.training_set import Sampler
from tests.support.forecasting.panels import PM25, city_panel


def test_no_target_is_in_both_training_and_validation():
    panel = city_panel()
    # Each value names its hour.
    panel.values[..., PM25] = np.arange(panel.hours)
    features = encode(panel, Scaling.fit(panel))
    generator = np.random.default_rng(0)

    def drawn_targets(within):
        sampler = Sampler(panel, features, within)
        return sampler.targets(sampler.draw(generator, 500))[:, PM25]

    training = drawn_targets(~held_out_hours(panel))
    validation = drawn_targets(held_out_hours(panel))
    assert np.isfinite(validation).any()
    assert np.intersect1d(training, validation).size == 0
