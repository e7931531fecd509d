"""The forecaster service: issue what is due, propose warnings, verify what has come, and retrain."""

import logging
import threading
from contextlib import closing
from datetime import datetime

from prometheus_client import Counter

from hazecast.health.freshness import HEARTBEAT_EVERY
from hazecast.runtime.systemd import Watchdog
from hazecast.settings.model import Settings
from hazecast.times import EARLIEST, Clock, local_text, utc_now
from hazecast_forecaster.evaluation.verification import verify_due
from hazecast_forecaster.inference.issue import Issuer
from hazecast_forecaster.inference.propose_warnings import propose
from hazecast_forecaster.training.scheduler import Retrainer
from hazecast_store.connect import open_database
from hazecast_store.db.engine import StoreUnavailableError
from hazecast_store.tables import heartbeats

log = logging.getLogger(__name__)

POLL_EVERY_S = 3.0

_ISSUED = Counter("hazecast_forecaster_runs", "Forecast runs issued.", ["model"])


def run_forecaster(settings: Settings, stop: threading.Event, clock: Clock = utc_now) -> None:
    with (
        closing(open_database(settings)) as database,
        closing(Retrainer(database, settings, clock)) as retrainer,
    ):
        issuer, watchdog = Issuer(database, settings, clock), Watchdog()
        judged: object = None
        beat_at: datetime = EARLIEST
        while not stop.is_set():
            watchdog.all_is_well()
            try:
                if clock() - beat_at >= HEARTBEAT_EVERY:
                    with database.write() as connection:
                        heartbeats.beat(connection, "forecaster", beat_at := clock())
                for run in issuer.issue_due():
                    log.info("Issued %s from %s", run.model, local_text(run.origin, settings.timezone))
                    _ISSUED.labels(run.model).inc()
                revisions = database.revisions()
                # Also each quarter of an hour, since a proposal eases by the clock.
                state = revisions.get("hourly"), revisions.get("forecasts"), clock().timestamp() // 900
                if state != judged:
                    propose(database, settings, clock())
                    judged = state
                verify_due(database, settings.timezone, clock())
                retrainer.poll()
            except StoreUnavailableError as error:
                log.error("%s Trying again.", error)
            stop.wait(POLL_EVERY_S)
