"""The ingest service. It runs the MQTT consumer on the main thread, and the scheduled jobs beside it."""

import sys
import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing

from hazecast.runtime.mqtt_client import MqttClient
from hazecast.runtime.systemd import Watchdog
from hazecast.settings.definitions import Settings
from hazecast.times import Clock, utc_now
from hazecast_ingest.mqtt.consumer import Consumer, subscriptions
from hazecast_ingest.scheduler import background_loops
from hazecast_store.connect import open_database

# While the database is away, the consumer waits this long between its turns.
RETRY_AFTER_S = 2.0
# The jobs compute while the consumer waits on sockets. By default it would get its turn only every 5 ms.
THREAD_SWITCH_S = 0.0005


def run_ingest(settings: Settings, stop: threading.Event, clock: Clock = utc_now) -> None:
    """Run ingest until `stop` is set. If one of its threads fails, the error is raised here."""
    sys.setswitchinterval(THREAD_SWITCH_S)
    with (
        closing(open_database(settings)) as database,
        MqttClient(settings.broker, subscriptions(settings.ingest_group), clock=clock) as client,
    ):
        consumer = Consumer(database, client, clock)
        loops = background_loops(database, settings, stop, clock)
        with ThreadPoolExecutor(len(loops), thread_name_prefix="jobs") as threads:
            running = [threads.submit(loop) for loop in loops]
            try:
                _consume(consumer, running, stop)
            finally:
                stop.set()
            for future in running:
                future.result()


def _consume(consumer: Consumer, running: Sequence[Future[None]], stop: threading.Event) -> None:
    """Take turns until the service is stopped, or one of its background loops has ended."""
    watchdog = Watchdog()
    while not stop.is_set() and not any(future.done() for future in running):
        has_database = consumer.turn()
        if not has_database:
            stop.wait(RETRY_AFTER_S)
        watchdog.all_is_well()
