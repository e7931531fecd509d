"""Numbers with a decimal point or comma."""

from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from hazecast_ingest.files.columns.number_parser import possible_numbers


@given(st.decimals(-(10**7), 10**7, places=2))
def test_a_number_reads_the_same_in_either_convention(number):
    english = f"{number:,}"
    assert possible_numbers(english) == {".": number}
    assert possible_numbers(english.translate(str.maketrans(",.", ".,"))) == {",": number}


@given(st.text("0123456789.,+-e '", max_size=10))
def test_any_text_is_a_finite_number_or_none(text):
    assert all(
        isinstance(number, Decimal) and number.is_finite() for number in possible_numbers(text).values()
    )
