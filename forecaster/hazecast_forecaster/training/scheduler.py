"""Scheduled training, each model in a child process: memory goes back, and a crash stops no forecast."""

import logging
import multiprocessing
import os
import signal
import sys
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from multiprocessing.process import BaseProcess

from hazecast.errors import HazecastError
from hazecast.runtime.logging import configure_logging
from hazecast.settings.model import Settings
from hazecast.times import EARLIEST, Clock, utc_now
from hazecast_forecaster.data.load import training_history
from hazecast_forecaster.errors import NotEnoughHistoryError
from hazecast_forecaster.models.registry import BASELINE
from hazecast_forecaster.training.train import train, training_options
from hazecast_store.connect import open_database
from hazecast_store.db.engine import Database
from hazecast_store.services import alerts
from hazecast_store.tables import hourly_values, model_versions
from hazecast_store.tables.model_versions import ModelVersion

log = logging.getLogger(__name__)

# A model that could not be trained is tried again after this long, or once older history is imported.
RETRY_AFTER = timedelta(hours=1)
# Many times what the largest measured network takes. A hung training would block every other model.
GIVE_UP_AFTER = timedelta(hours=12)


def due_models(
    names: Sequence[str], latest: Mapping[str, ModelVersion], now: datetime, every: timedelta
) -> list[str]:
    return [
        name
        for name in names
        if name != BASELINE and (name not in latest or now - latest[name].trained_at >= every)
    ]


class Retrainer:
    def __init__(self, database: Database, settings: Settings, clock: Clock) -> None:
        self._database, self._settings, self._clock = database, settings, clock
        self._child: BaseProcess | None = None
        # By model: when its last try began or ended, and the first hour of the history then.
        self._attempts: dict[str, tuple[datetime, datetime]] = {}

    def poll(self) -> None:
        if self._child is not None:
            if self._child.is_alive():
                if self._clock() - self._attempts[self._child.name][0] >= GIVE_UP_AFTER:
                    log.error("Training %s has run for %s, and is ended.", self._child.name, GIVE_UP_AFTER)
                    self._child.kill()
                return
            if self._child.exitcode:
                log.error(
                    "Training failed with exit code %d. The earlier models stay in use.", self._child.exitcode
                )
            name = self._child.name
            self._attempts[name] = self._clock(), self._attempts[name][1]  # the others have their turn
            self._tell(name, self._child.exitcode)
            self._child = None
        now = self._clock()
        with self._database.read() as connection:
            every = timedelta(hours=self._settings.retrain_every_hours)
            due = due_models(self._settings.models, model_versions.latest(connection), now, every)
            extent = hourly_values.pollutant_extent(connection, now)
        for name in due:
            tried_at, first_hour = self._attempts.get(name, (EARLIEST, EARLIEST))
            if extent and (now - tried_at >= RETRY_AFTER or extent[0] < first_hour):
                self._attempts[name] = now, extent[0]
                self._child = multiprocessing.get_context("spawn").Process(
                    target=_train_in_child, args=(self._settings, name), name=name
                )
                self._child.start()
                return

    def _tell(self, name: str, exit_code: int | None) -> None:
        with self._database.write(lock="alerts") as connection:
            alerts.report_training(connection, name, exit_code, self._clock())

    def close(self) -> None:
        if self._child is not None:
            self._child.kill()  # a version is stored in one transaction, so nothing is left half done
            self._child.join()


def _train_in_child(settings: Settings, name: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which ends this process
    configure_logging("training", settings.log_format)
    os.nice(5)
    try:
        database = open_database(settings)
        with database.read() as connection:
            history = training_history(connection, utc_now(), settings.timezone)
            training = training_options(connection, settings, history.end, _exit_if_orphaned)
        log.info("Training %s on %d days of %d stations", name, history.hours // 24, len(history.station_ids))
        for model in train(database, name, history, training, utc_now):
            log.info("Trained %s version %d: %s", model.name, model.version, model.verdict)
    except NotEnoughHistoryError as error:
        log.info("Not trained yet: %s", error)
    except HazecastError as error:
        log.error("%s", error)
        sys.exit(1)


def _exit_if_orphaned(_share: float) -> None:
    if (parent := multiprocessing.parent_process()) and not parent.is_alive():
        sys.exit(1)
