import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazecast.errors import HazecastError
from hazecast.identifiers import folded, node_address, printable, station_id, station_name


@pytest.mark.parametrize(
    ("typed", "stored"),
    [(" dongsi ", "dongsi"), ("东四", "东四"), ("１００１Ａ", "1001A"), ("a" * 64, "a" * 64)],
)
def test_a_station_id_is_trimmed_and_normalised(typed, stored):
    assert station_id(typed) == stored


@pytest.mark.parametrize("typed", ["", "=1+1", "-5", "north/east", "north／east", "a\x00b", "a" * 65])
def test_an_id_that_would_break_a_url_or_a_spreadsheet_is_refused(typed):
    with pytest.raises(HazecastError, match="cannot be a station id"):
        station_id(typed)


def test_ids_compare_without_letter_case_or_encoding():
    assert folded("Straße") == folded("STRASSE")
    assert folded("cafe\u0301") == folded("Café")
    assert folded("roof") != folded("roof2")


def test_a_station_name_has_single_spaces():
    assert station_name("  Temple of\n Heaven ") == "Temple of Heaven"


@pytest.mark.parametrize("typed", ["x" * 201, "bell\x07"])
def test_a_long_or_unprintable_name_is_refused(typed):
    with pytest.raises(HazecastError, match="200 printable characters"):
        station_name(typed)


@given(st.binary(min_size=8, max_size=8), st.sampled_from(" :-"), st.sampled_from(["", "0x", "0X"]))
def test_an_address_reads_the_same_however_it_is_punctuated(address, separator, prefix):
    assert node_address(prefix + address.hex(separator)) == address.hex().upper()


@pytest.mark.parametrize(
    "typed", ["", "0013A20041AEB54", "0013A20041AEB54E0", "0013A20041AEB54G", "import:a"]
)
def test_anything_but_16_hex_digits_is_no_address(typed):
    with pytest.raises(HazecastError, match="16 hex digits"):
        node_address(typed)


def test_control_characters_become_question_marks():
    assert printable("东四\x00\x1b[2J") == "东四??[2J"


@given(st.text())
def test_any_text_becomes_short_and_printable(text):
    shown = printable(text, 10)
    assert shown.isprintable()
    assert len(shown) == min(len(text), 10)
