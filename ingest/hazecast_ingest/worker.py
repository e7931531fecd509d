"""The ingest service: messages in, one transaction, then receipts out."""

import logging
import threading
import time

from hazecast.messages import Receipt, topic
from hazecast.mqtt import Link
from hazecast.settings import Settings
from hazecast.times import Clock, utc_now
from hazecast_ingest.hourly import refresh_hours
from hazecast_ingest.inbox import Inbox, entry_digest
from hazecast_ingest.open_meteo import poll_open_meteo
from hazecast_store import gateways, nodes, readings, rejected
from hazecast_store.database import Database, StoreUnavailableError
from hazecast_store.opening import open_database
from hazecast_store.readings import StoredReading

log = logging.getLogger(__name__)

REFRESH_EVERY_S = 1.0
RETRY_AFTER_S = 2.0


def run_ingest(settings: Settings, stop: threading.Event, clock: Clock = utc_now) -> None:
    database = open_database(settings)
    refresh_at_s = 0.0
    outage = False
    if settings.open_meteo_url:
        threading.Thread(target=poll_open_meteo, args=(database, settings, stop, clock), daemon=True).start()
    with Link(settings.broker, [topic("+", "reports"), topic("+", "status")]) as link:
        while not stop.is_set():
            inbox = Inbox(clock())
            for message in link.receive(timeout_s=0.5):
                inbox.take(*message)
            try:
                store_inbox(database, inbox)
                for gateway_id, batches in inbox.receipts.items():
                    for ids in filter(None, batches):
                        link.publish(topic(gateway_id, "receipts"), Receipt(ids=ids).to_json())
                if time.monotonic() >= refresh_at_s:
                    refresh_hours(database, settings.timezone)
                    refresh_at_s = time.monotonic() + REFRESH_EVERY_S
            except StoreUnavailableError as error:
                if not outage:
                    log.error("%s Gateways keep their reports until it is back.", error)
                outage = True
                stop.wait(RETRY_AFTER_S)
            else:
                if outage:
                    log.info("The database is back")
                outage = False
    database.close()


def store_inbox(database: Database, inbox: Inbox) -> None:
    if not (inbox.reports or inbox.rejections or inbox.statuses):
        return
    simulated = {each.node_address: False for each in inbox.rejections if each.node_address}
    for _, report in inbox.reports:
        simulated[report.node] = report.simulated or simulated.get(report.node, False)
    with database.write() as connection:
        keys = nodes.register(connection, simulated)
        rows = []
        for gateway_id, report in inbox.reports:
            assert report.interval_s is not None  # a report with values has one
            identity = (keys[report.node], report.observed_at, entry_digest(report))
            rows.append(
                StoredReading(*identity, report.interval_s, report.sequence, gateway_id, report.values)
            )
        readings.add(connection, rows)
        newly_rejected = rejected.add(connection, inbox.rejections)
        for gateway_id, status in inbox.statuses:
            gateways.save(connection, gateway_id, status)
    if newly_rejected:
        last = inbox.rejections[-1]
        log.warning(
            "Kept %d rejected, the last from %s: %s. `hazecast rejected` lists them.",
            *(newly_rejected, last.node_address or last.topic, last.reason),
        )
