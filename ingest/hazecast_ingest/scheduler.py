"""What ingest does beside storing messages. Each list has a thread, so a slow webhook delays no hour."""

import logging
import math
import threading
import time
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import partial

from hazecast.health.freshness import HEARTBEAT_EVERY
from hazecast.settings.model import Settings
from hazecast.times import DAY, Clock, hour_start
from hazecast_ingest.alerts.monitor import HealthMonitor
from hazecast_ingest.hourly.recompute import refresh_hours
from hazecast_ingest.mqtt.writer import redecode
from hazecast_ingest.notifications import dispatcher
from hazecast_ingest.weather.open_meteo import poll_open_meteo
from hazecast_store.db.engine import Database, StoreUnavailableError
from hazecast_store.services import retention
from hazecast_store.tables import heartbeats, recompute_queue

log = logging.getLogger(__name__)

TURN_EVERY_S = 0.5

_Job = Callable[[datetime], object]


def chores(
    database: Database, settings: Settings, stop: threading.Event, clock: Clock
) -> list[Callable[[], None]]:
    """Each runs until `stop` is set."""
    lookout = HealthMonitor(database, settings, clock())
    # Each job with the seconds between two runs.
    lists: list[dict[_Job, float]] = [
        {
            partial(redecode, database): 2,
            partial(refresh_hours, database, settings, stop=stop): 1,
            partial(tidy_readings, database, settings): 3600,
        },
        {
            partial(_beat, database): HEARTBEAT_EVERY.seconds,
            lookout.check_network: 15,
            lookout.check_drift: 6 * 3600,
        },
        {partial(dispatcher.deliver_due, database, settings): dispatcher.TURN_EVERY_S},
    ]
    weather = [partial(poll_open_meteo, database, settings, stop, clock)] if settings.open_meteo_url else []
    return [*(partial(_repeat, jobs, stop, clock) for jobs in lists), *weather]


def tidy_readings(database: Database, settings: Settings, now: datetime) -> None:
    with database.write() as connection:
        retention.enable_compression(connection)
    if settings.keep_raw_days is not None:
        before = hour_start(now - settings.keep_raw_days * DAY, settings.timezone)
        with database.write(lock="hourly") as connection:
            if not recompute_queue.pending(connection, before, limit=1) and (
                deleted := retention.prune(connection, before)
            ):
                log.info("Deleted %d raw readings older than %d days", deleted, settings.keep_raw_days)


def _beat(database: Database, now: datetime) -> None:
    with database.write() as connection:
        heartbeats.beat(connection, "ingest", now)


def _repeat(jobs: Mapping[_Job, float], stop: threading.Event, clock: Clock) -> None:
    due_s = dict.fromkeys(jobs, -math.inf)
    while not stop.wait(TURN_EVERY_S):
        for job, every_s in jobs.items():
            if time.monotonic() >= due_s[job]:
                try:
                    job(clock())
                except StoreUnavailableError:  # the worker reports it
                    continue
                except Exception:  # a fault here must not stop the storing of readings
                    log.exception("A chore failed. It is tried again in a minute.")
                    every_s = max(every_s, 60)
                due_s[job] = time.monotonic() + every_s
