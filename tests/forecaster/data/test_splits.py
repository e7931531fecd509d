import numpy as np

from hazecast.times import DAY
from hazecast_forecaster.data.splits import (
    WEEK_HOURS,
    held_out_hours,
    never_trained_hours,
    validation_origins,
)
from tests.support.forecasting.panels import PM25, START, pm25_panel


def history_of(weeks):
    return pm25_panel(np.arange(weeks * WEEK_HOURS))


def test_a_short_history_holds_out_twice_as_much():
    assert held_out_hours(history_of(weeks=16)).mean() == 1 / 4
    assert held_out_hours(history_of(weeks=40)).mean() == 1 / 8


def test_no_version_has_trained_on_the_hours_that_are_said_to_be_new_to_it():
    later = history_of(weeks=40)
    earlier = later.window(START + 100 * DAY, 90 * 24)
    never_trained = never_trained_hours(later, earlier.end)
    trained_on = earlier.values[0, ~held_out_hours(earlier), PM25].astype(int)
    assert not never_trained[trained_on].any()
    assert never_trained[100 * 24 :].all()


def test_validation_visits_every_hour_of_the_day_and_scores_only_held_out_hours():
    history = history_of(weeks=16)
    held_out = held_out_hours(history)
    origins = list(validation_origins(history, held_out, limit=56))
    assert len(origins) <= 56
    assert len({origin.recent.end.hour for origin in origins}) == 24
    scored = np.array([origin.observed[0, PM25] for origin in origins])
    assert held_out[scored[~np.isnan(scored)].astype(int)].all()
