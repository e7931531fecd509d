import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazecast.forecast.score_sums import LEAD_GROUPS, HourlySums, ScoreSums
from hazecast.times import DAY
from hazecast_forecaster.postprocess.adaptive_intervals import Adaptation, widened
from tests.support.data import at

START = at("2026-01-01")


def test_a_band_that_is_too_narrow_on_one_side_mends_itself():
    generator = np.random.default_rng(0)
    adaptation = Adaptation()
    missed = []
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
