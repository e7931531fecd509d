import numpy as np
import pandas as pd
import pytest

from hazecast.settings.loader import load_settings
from hazecast.times import DAY, HOUR, Period
from hazecast_store.services import analysis, areas
from hazecast_store.services.context import StoreView
from tests.support.data import at, steady, store_hours

START = at("2026-06-01")
SPAN = Period(START, START + 5 * DAY)


@pytest.fixture
def patterns_of(database):
    def analyse(city, standard="cn"):
        store_hours(database, city)
        with database.read() as connection:
            view = StoreView(connection, load_settings(), SPAN.end, standard)
            return analysis.patterns_of_area(view, areas.city(connection), SPAN)

    return analyse


def wind(direction, speed=3):
    return steady(START, 4, {"pm25": 10, "wind_direction": direction, "wind_speed": speed})


def hours_by_direction(patterns):
    return {sector.direction_deg: sector.hour_count for sector in patterns.wind_rose if sector.hour_count}


@pytest.mark.parametrize("standard", ["cn", "us-2024"])
def test_the_city_is_the_mean_of_the_stations_that_have_a_value_under_any_standard(patterns_of, standard):
    city = {
        "a": steady(START, 72, {"pm25": 10}),
        "b": steady(START, 72, {"pm25": 30}),
        "without-pm25": steady(START, 72, {"o3": 50}),
    }
    assert patterns_of(city, standard).daily_cycle["pm25"][0] == (20, 20, 20)


def test_winds_on_both_sides_of_north_average_to_north(patterns_of):
    assert hours_by_direction(patterns_of({"a": wind(330), "b": wind(30)})) == {0: 4}


def test_opposite_winds_have_no_direction(patterns_of):
    assert patterns_of({"a": wind(90), "b": wind(270)}).wind_rose == []


def test_calm_hours_are_in_no_sector(patterns_of):
    assert patterns_of({"a": wind(90, speed=0.4)}).wind_rose == []


def test_too_few_hours_give_no_quartiles_and_no_correlation(patterns_of):
    patterns = patterns_of({"a": {START + hour * HOUR: {"pm25": hour} for hour in range(47)}})
    assert patterns.daily_cycle == {"pm25": [None] * 24}
    assert patterns.correlations == {"pm25": {"pm25": None}}


def test_a_city_without_stations_has_no_patterns(patterns_of):
    patterns = patterns_of({})
    assert (patterns.hour_count, patterns.daily_cycle, patterns.wind_rose) == (0, {}, [])


def test_correlations_with_ties_and_gaps_are_those_of_pandas(patterns_of):
    chance = np.random.default_rng(0)
    pm25 = chance.integers(1, 9, 120)
    table = pd.DataFrame({"pm25": pm25, "pm10": pm25 + chance.integers(0, 6, 120), "o3": 40})
    table = table.mask(chance.random(table.shape) < 0.1)
    hours = {START + hour * HOUR: row.dropna().to_dict() for hour, row in table.iterrows()}

    correlations = patterns_of({"a": hours}).correlations

    expected = round(table.corr(method="spearman").loc["pm25", "pm10"], 2)
    assert correlations["pm25"]["pm10"] == correlations["pm10"]["pm25"] == expected
    assert correlations["pm25"]["o3"] is None
