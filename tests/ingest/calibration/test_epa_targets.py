import numpy as np
import pytest

from hazecast_ingest.calibration.epa_targets import EPA_TARGETS, Agreement

REFERENCE = np.array([100.0, 200.0, 300.0])


def test_the_line_is_that_of_the_sensor_against_the_reference():
    scores = Agreement.of(2 * REFERENCE + 3, REFERENCE)
    assert (scores.r2, scores.slope, scores.intercept) == pytest.approx((1, 2, 3))


@pytest.mark.parametrize(("pollutant", "is_met"), [("pm25", True), ("o3", False)])
def test_only_particles_may_meet_the_error_as_a_share_of_the_mean(pollutant, is_met):
    scores = Agreement.of(REFERENCE + 40, REFERENCE)
    assert (scores.rmse, scores.nrmse) == pytest.approx((40, 0.2))
    assert scores.meets(EPA_TARGETS[pollutant])["rmse"] is is_met


def test_a_negative_mean_does_not_make_a_large_error_meet_the_target():
    assert not Agreement.of(REFERENCE, -REFERENCE).meets(EPA_TARGETS["pm25"])["rmse"]
