"""The forecaster service: issue what is due, verify what has come, and retrain when it is time."""

import logging
import threading

from hazecast.settings import Settings
from hazecast.times import Clock, local_text, utc_now
from hazecast_forecaster.issuing import Issuer
from hazecast_forecaster.retraining import Retrainer
from hazecast_forecaster.verifying import verify_due
from hazecast_store.database import StoreUnavailableError
from hazecast_store.opening import open_database

log = logging.getLogger(__name__)

POLL_EVERY_S = 3.0


def run_forecaster(settings: Settings, stop: threading.Event, clock: Clock = utc_now) -> None:
    database = open_database(settings)
    issuer = Issuer(database, settings, clock)
    retrainer = Retrainer(database, settings, clock)
    try:
        while not stop.is_set():
            try:
                for run in issuer.issue_due():
                    log.info("Issued %s from %s", run.model, local_text(run.origin, settings.timezone))
                verify_due(database, settings.timezone, clock())
                retrainer.poll()
            except StoreUnavailableError as error:
                log.error("%s Trying again.", error)
            stop.wait(POLL_EVERY_S)
    finally:
        retrainer.close()
        database.close()
