from contextlib import closing

from hazecast.settings.definitions import Settings
from hazecast.times import DAY, HOUR
from hazecast_forecaster.training.scheduler import Retrainer, due_models
from tests.support.api import Clock
from tests.support.data import CLEAN_AIR, listed, steady, store_hours
from tests.support.forecasting.stored_models import (
    NOON,
    issued_versions,
    newest_file,
    serve_file,
    version_record,
    with_other_features,
)
from tests.support.processes import eventually


def test_retraining_is_due_by_age():
    names = ["rnn", "climatology", "persistence"]
    newest = {"rnn": version_record("rnn", trained_at=NOON)}
    assert due_models(names, newest, NOON + 23 * HOUR, DAY) == ["climatology"]
    assert due_models(names, newest, NOON + DAY, DAY) == ["rnn", "climatology"]


def test_a_model_with_other_features_is_retrained_at_once_and_keeps_its_record(database, home, hazecast):
    store_hours(database, {"roof": steady(NOON - 9 * DAY, 9 * 24, CLEAN_AIR)})
    hazecast("train", "--model", "climatology")
    serve_file(database, "climatology", with_other_features(newest_file(database, "climatology")))
    now = NOON + HOUR / 6
    assert issued_versions(database, now)["climatology"] == 1

    with closing(Retrainer(database, Settings(home=home, models=["climatology"]), Clock(now))) as retrainer:
        eventually(lambda: retrainer.poll() or len(listed(hazecast, "models")) == 3)
    assert issued_versions(database, now) == {"climatology": 3}
