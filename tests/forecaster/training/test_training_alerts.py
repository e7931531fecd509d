"""The alerts that the forecaster raises when a retraining fails."""

import multiprocessing
from contextlib import closing

from hazecast.settings.definitions import Settings
from hazecast.settings.loader import load_settings
from hazecast.times import DAY
from hazecast_forecaster.training import scheduler
from tests.support.alerts import HAZE, MIDNIGHT
from tests.support.api import Clock
from tests.support.data import listed, steady, store_hours
from tests.support.processes import eventually


def test_a_failed_retraining_is_an_alert(database, hazecast):
    store_hours(database, {"a": steady(MIDNIGHT, 5, HAZE)})
    # The child is given a database that it cannot open.
    settings = Settings(database_url="sqlite:////nowhere/at/all.db", models=["climatology"])
    retrainer = scheduler.Retrainer(database, settings, Clock(MIDNIGHT + DAY))
    [alert] = eventually(lambda: retrainer.poll() or listed(hazecast, "alerts"))
    assert (alert["rule"], alert["subject"]) == ("failed-training", "climatology")


def test_a_training_that_hangs_is_ended_and_the_next_model_has_its_turn(database, hazecast):
    store_hours(database, {"a": steady(MIDNIGHT, 5, HAZE)})
    clock = Clock(MIDNIGHT + DAY)
    with closing(scheduler.Retrainer(database, load_settings(), clock)) as retrainer:
        retrainer.poll()
        clock.now += scheduler.GIVE_UP_AFTER
        [alert] = eventually(lambda: retrainer.poll() or listed(hazecast, "alerts"))
        training = [child.name for child in multiprocessing.active_children()]
    assert "exit code -9" in alert["text"]
    assert len(training) == 1
    assert training != [alert["subject"]]
