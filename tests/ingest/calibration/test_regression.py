import pytest

from hazecast.errors import HazecastError
from hazecast_ingest.calibration.regression import fit
from tests.support.colocation import DOUBLED, HOURS, HUMIDITY, NOISE, TRUTH


@pytest.mark.parametrize(
    ("sensor", "form"),
    [
        (lambda truth, humidity: 1.5 * truth + 4, "line"),
        (lambda truth, humidity: 1.5 * truth + 0.4 * humidity, "line-humidity"),
        (lambda truth, humidity: truth * (1 + 0.3 / 1.65 * humidity / (100 - humidity)), "kohler"),
    ],
)
def test_humidity_is_used_only_where_it_helps_on_held_out_hours(sensor, form):
    raw = {hour: sensor(TRUTH[hour], HUMIDITY[hour]) + NOISE[hour] for hour in HOURS}
    result = fit(raw, HUMIDITY, TRUTH, "pm25")
    assert result.correction.form == form
    assert result.held_out_rmse[form] < 2.5


def test_a_gas_is_never_dried():
    assert list(fit(DOUBLED, HUMIDITY, TRUTH, "o3").held_out_rmse) == ["line", "line-humidity"]


def test_an_hour_in_which_the_reference_failed_does_not_decide_the_fit():
    result = fit(DOUBLED, {}, TRUTH | {HOURS[9]: 1289}, "pm25")
    assert result.left_out == [HOURS[9]]
    assert result.correction.slope == pytest.approx(0.5, abs=0.01)


def test_a_held_out_hour_has_no_part_in_its_own_prediction():
    first_fifth = HOURS[:80]
    changed = TRUTH | {hour: TRUTH[hour] + 20 for hour in first_fifth}
    before = fit(DOUBLED, {}, TRUTH, "pm25").held_out
    after = fit(DOUBLED, {}, changed, "pm25").held_out
    assert after[:80].tolist() == before[:80].tolist()
    assert after[80:].mean() > before[80:].mean() + 4


@pytest.mark.parametrize(
    ("raw", "form", "reason"),
    [
        ({hour: DOUBLED[hour] for hour in HOURS[:71]}, None, "share 71 valid hours, and a fit needs 72"),
        (DOUBLED, "kohler", "share 0 valid hours with humidity"),
        (dict.fromkeys(HOURS, 5.0), None, "never changes"),
    ],
)
def test_hours_that_cannot_be_fitted_are_refused(raw, form, reason):
    with pytest.raises(HazecastError, match=reason):
        fit(raw, {}, TRUTH, "pm25", form)
