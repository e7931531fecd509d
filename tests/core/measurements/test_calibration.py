import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazecast.errors import HazecastError
from hazecast.measurements.calibration import (
    Correction,
    check_form,
    doubt_about_fit,
    dried,
    published_correction,
)

HUMIDITIES = st.floats(0, 105)


@pytest.mark.parametrize(
    ("form", "raw", "expected"),
    [
        ("epa-2021", 100, 53.84),
        ("epa-extended", 20, 11.92),
        ("epa-extended", 40, 27.64),
        ("epa-extended", 100, 80.04),
        ("epa-extended", 300, 289.526),
        ("kohler", 100, 80.488),
    ],
)
def test_published_corrections_at_half_humidity(form, raw, expected):
    assert published_correction(form, kappa=0.4).apply(raw, 50) == pytest.approx(expected, abs=1e-3)


@given(st.sampled_from([30, 50, 210, 260]), HUMIDITIES)
def test_the_epas_five_pieces_join_without_a_jump(boundary, humidity):
    correction = Correction(form="epa-extended")
    below = correction.apply(boundary - 1e-6, humidity)
    assert correction.apply(boundary + 1e-6, humidity) == pytest.approx(below, abs=1e-4)


@given(st.floats(1, 1000), HUMIDITIES, st.floats(0, 2))
def test_drying_never_adds_mass_and_stays_positive_in_fog(raw, humidity, kappa):
    assert 0 < dried(raw, humidity, kappa) <= raw


@pytest.mark.parametrize(
    ("correction", "value", "text"),
    [
        (Correction(form="line", slope=0.5, intercept=-2), 48, "0.5 × raw -2"),
        (Correction(form="line-humidity", per_humidity=-0.1, intercept=3), 98, "1 × raw -0.1 × humidity +3"),
        (Correction(form="kohler", kappa=1.65), 50, "1 × raw dried with κ = 1.65 +0"),
        (Correction(form="epa-2021"), 53.84, "epa-2021"),
    ],
)
def test_a_correction_does_what_its_text_says(correction, value, text):
    assert correction.apply(100, 50) == pytest.approx(value)
    assert str(correction) == text


def test_only_the_plain_line_works_without_humidity():
    assert not Correction(form="line").needs_humidity
    assert Correction(form="kohler").needs_humidity


@pytest.mark.parametrize(
    ("form", "accepted", "refused"),
    [("kohler", "pm10", "o3"), ("epa-2021", "pm25", "pm10"), ("epa-extended", "pm25", "co")],
)
def test_a_form_is_refused_for_a_pollutant_that_it_was_not_made_for(form, accepted, refused):
    check_form(form, accepted)
    check_form(None, refused)
    check_form("line-humidity", refused)
    with pytest.raises(HazecastError, match=f"{form} is not for {refused}"):
        check_form(form, refused)


@pytest.mark.parametrize("form", [None, "line", "line-humidity"])
def test_a_line_cannot_be_had_without_a_reference(form):
    with pytest.raises(HazecastError, match="Give --reference"):
        published_correction(form, kappa=0.4)


@pytest.mark.parametrize(
    ("offset_hours", "r2", "doubt"),
    [(1, 0.9, "1 h late"), (-8, 0.1, "8 h early"), (0, 0.29, "too poorly")],
)
def test_a_shifted_or_poor_fit_is_in_doubt(offset_hours, r2, doubt):
    assert doubt in doubt_about_fit(offset_hours, r2)


def test_a_fit_at_the_limit_is_not_in_doubt():
    assert doubt_about_fit(0, 0.3) is None


@pytest.mark.parametrize(
    "correction",
    [Correction(form="epa-2021"), Correction(form="epa-extended"), Correction(form="line", intercept=-4)],
)
def test_a_correction_never_gives_a_negative_concentration(correction):
    assert correction.apply(1, humidity=95) == 0
