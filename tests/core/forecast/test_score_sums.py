import json

from hypothesis import given, settings
from hypothesis import strategies as st

from hazecast.forecast.score_sums import (
    LEAD_GROUPS,
    SCORED_PLACES,
    DailySums,
    HourlySums,
    LeadRange,
    ScoreSums,
)
from hazecast.forecast.types import HORIZON_HOURS, OUTLOOK_DAYS
from hazecast.measurements.quantities import POLLUTANTS

# This is the form in which every database holds its scores. It must never change.
STORED = {
    "made_by auto": [11],
    "made_by stl-convlstm-gru": [1],
    "pm25 24": [18.0, 90.5, 120.25, 2.0, 1.0],
    "city 1": [1, 12, 30, 2, 3, 4, 5, 6, 7, 8, 9, 10, 0.04],
}


def records(record_type):
    return st.builds(record_type, *[st.integers(0, 1000)] * len(record_type._fields))


ANY_SUMS = st.builds(
    ScoreSums,
    hourly=st.dictionaries(
        st.tuples(st.sampled_from(POLLUTANTS), st.sampled_from(LEAD_GROUPS)), records(HourlySums), max_size=4
    ),
    daily=st.dictionaries(
        st.tuples(st.sampled_from(SCORED_PLACES), st.integers(0, OUTLOOK_DAYS - 1)),
        records(DailySums),
        max_size=3,
    ),
    series_by_model=st.dictionaries(st.sampled_from(["auto", "persistence"]), st.integers(1, 100)),
)


def test_the_groups_cover_every_lead_once():
    leads = [lead for group in LEAD_GROUPS for lead in range(group.first, group.last + 1)]
    assert leads == list(range(1, HORIZON_HOURS + 1))


def test_the_stored_form_is_read_and_written_unchanged():
    sums = ScoreSums.from_stored(STORED)
    assert sums.series_by_model == {"auto": 11, "stl-convlstm-gru": 1}
    assert sums.hourly == {
        ("pm25", LeadRange(7, 24)): HourlySums(
            scored=18, error=90.5, persistence_error=120.25, below_band=2, above_band=1
        )
    }
    # These names are those of the first release, whose daily baseline was yesterday.
    assert sums.daily == {}
    assert sums.daily_against_yesterday == {
        ("city", 1): DailySums(
            scored=1,
            error=12,
            persistence_error=30,
            right_level=2,
            persistence_right_level=3,
            hits=4,
            misses=5,
            false_alarms=6,
            persistence_hits=7,
            persistence_false_alarms=8,
            calibrated=9,
            inside_range=10,
            brier=0.04,
        )
    }
    assert sums.to_stored() == STORED


def test_adding_goes_field_by_field_and_keeps_what_only_one_side_has():
    other = ScoreSums.from_stored(
        {"made_by auto": [1], "pm25 24": [2, 0.5, 1, 0, 1], "o3 1": [1, 2, 3, 0, 0]}
    )
    assert (ScoreSums.from_stored(STORED) + other).to_stored() == STORED | {
        "made_by auto": [12],
        "pm25 24": [20, 91, 121.25, 2, 2],
        "o3 1": [1, 2, 3, 0, 0],
    }


@settings(max_examples=30)
@given(ANY_SUMS)
def test_any_sums_survive_being_stored(sums):
    assert ScoreSums.from_stored(json.loads(json.dumps(sums.to_stored()))) == sums


@settings(max_examples=30)
@given(st.lists(ANY_SUMS, max_size=3))
def test_a_total_does_not_depend_on_the_order_of_the_runs(runs):
    assert ScoreSums.total(runs) == sum(reversed(runs), ScoreSums())
