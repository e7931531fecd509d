"""Past forecasts for the demo, made as they would have been then, so that it has a record to show."""

import logging
import threading
from datetime import datetime

from hazecast.forecast.types import SETTLE
from hazecast.settings.model import Settings
from hazecast.times import DAY, HOUR, hour_start
from hazecast_forecaster.data.load import training_history
from hazecast_forecaster.errors import NotEnoughHistoryError
from hazecast_forecaster.inference.issue import Issuer
from hazecast_forecaster.training.train import train, training_options
from hazecast_store.db.engine import Database

log = logging.getLogger(__name__)

PAST, EVERY = 8 * DAY, 12 * HOUR


def rehearse(
    database: Database, settings: Settings, models: list[str], now: datetime, stop: threading.Event
) -> None:
    """The models learn from what precedes the first past origin. The live forecaster then serves them too."""
    moment = first = hour_start(now, settings.timezone) - PAST
    issuer = Issuer(database, settings, lambda: moment + SETTLE)

    def check_stop(_share: float) -> None:
        if stop.is_set():
            raise SystemExit

    for name in [None, *models]:  # persistence needs no training
        try:
            if name:
                with database.read() as connection:
                    history = training_history(connection, first, settings.timezone)
                    training = training_options(connection, settings, history.end, check_stop)
                for model in train(database, name, history, training, lambda: first):
                    log.info("Trained %s: %s", model.name, model.verdict)
        except NotEnoughHistoryError as error:
            log.info("Not trained: %s", error)
            continue
        for step in range(PAST // EVERY):
            check_stop(0)
            moment = first + step * EVERY
            issuer.issue_due()
    log.info("The past forecasts are all issued")
