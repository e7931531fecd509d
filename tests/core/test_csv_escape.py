import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazecast.csv_escape import as_text


@pytest.mark.parametrize("formula", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1"])
def test_a_formula_becomes_text(formula):
    assert as_text(formula) == f"'{formula}"


@pytest.mark.parametrize("cell", ["", "-", "东四", "a=b", "-1'000,5", "+2E-3"])
def test_other_cells_stay_as_they_are(cell):
    assert as_text(cell) == cell


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_number_keeps_its_sign(number):
    assert as_text(str(number)) == str(number)
