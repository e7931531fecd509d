"""What all standards have in common."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazecast.aqi import STANDARDS, standard_for
from hazecast.measurements.quantities import POLLUTANTS
from tests.support.aqi import index_of
from tests.support.data import CLEAN_AIR, at


def test_a_category_has_a_colour_and_advice_in_both_languages():
    category = index_of("cn-2012", {"pm25": 81}).category
    assert category.colour == "#FF7E00"
    assert category.name.translate("en") == "Lightly polluted"
    assert category.name.translate("zh") == "轻度污染"
    assert "Children" in category.advice.translate("en")
    assert "儿童" in category.advice.translate("zh")


@pytest.mark.parametrize(
    ("standard", "aqi", "chinese"), [("cn-2026", 51, "良"), ("us-2024", 50, "良好"), ("eu-2024", 1, "好")]
)
def test_good_has_its_own_chinese_name_in_each_standard(standard, aqi, chinese):
    name = STANDARDS[standard].category(aqi).name
    assert (name.translate("en"), name.translate("zh")) == ("Good", chinese)


def test_the_edition_changes_with_the_first_hour_of_march_2026():
    assert standard_for("cn", at("2026-02-28T23:00")).name == "cn-2012"
    assert standard_for("cn", at("2026-03-01T00:00")).name == "cn-2026"
    assert standard_for("cn-2012", at("2027-01-01")).name == "cn-2012"


@pytest.mark.parametrize(
    ("standard", "pm25", "aqi", "status"),
    [("cn-2012", 60, 82, "partial"), ("cn-2026", 60, None, "withheld"), ("cn-2026", 61, 101, "partial")],
)
def test_a_missing_pollutant_makes_the_index_partial_or_withheld(standard, pm25, aqi, status):
    index = index_of(standard, {"pm25": pm25}, monitored=["pm25", "o3"])
    assert (index.aqi, index.status) == (aqi, status)
    assert index.missing == ("o3",)
    assert list(index.sub_indices) == ["pm25"]


def test_a_pollutant_that_is_not_monitored_blocks_nothing():
    index = index_of("cn-2026", {"pm25": 20, "pm10": 30})
    assert (index.aqi, index.status, index.not_monitored) == (30, "limited", ("so2", "no2", "co", "o3"))


@pytest.mark.parametrize("standard", STANDARDS)
def test_all_pollutants_give_a_complete_index_and_none_give_no_index(standard):
    assert index_of(standard, CLEAN_AIR).status == "complete"
    empty = index_of(standard, {})
    assert (empty.status, empty.aqi, empty.category, empty.primary) == ("unavailable", None, None, ())


@given(
    st.sampled_from(list(STANDARDS)),
    st.sampled_from(POLLUTANTS),
    st.booleans(),
    st.lists(st.decimals(0, 3000, places=2), min_size=2, max_size=2),
)
def test_dirtier_air_never_has_a_lower_index(standard, pollutant, daily, pair):
    cleaner = index_of(standard, {pollutant: min(pair)}, daily=daily)
    dirtier = index_of(standard, {pollutant: max(pair)}, daily=daily)
    assert (cleaner.aqi or 0) <= (dirtier.aqi or 0)
