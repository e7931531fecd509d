"""The gateway service: one thread reads the radio into the outbox, and another empties it over MQTT."""

import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

from hazecast.runtime.systemd import Watchdog
from hazecast.settings.model import Settings
from hazecast.times import Clock, utc_now
from hazecast_gateway.clock.timestamps import Timekeeper, boot_id
from hazecast_gateway.commissioning.network_commands import perform
from hazecast_gateway.outbox.queue import Outbox
from hazecast_gateway.radio_monitor import RadioMonitor
from hazecast_gateway.receiver import Receiver
from hazecast_gateway.status import StatusReporter
from hazecast_gateway.uplink.publisher import Uplink
from hazecast_gateway.uplink.remote_commands import RemoteCommandRunner
from hazecast_gateway.xbee.api_mode import Radio
from hazecast_gateway.xbee.serial_port import Port
from hazecast_gateway.xbee.topology import Mesh

log = logging.getLogger(__name__)

REOPEN_EVERY_S = 1.0
# An uplink that has not turned for this long hangs, and systemd is no longer told that all is well.
HUNG_AFTER_S = 60.0


def run_gateway(settings: Settings, serial_path: str, stop: threading.Event, clock: Clock = utc_now) -> None:
    path, watchdog = settings.home_file("outbox.db"), Watchdog()
    with (
        closing(Outbox(path, settings.outbox_max_reports, boot_id(), watchdog.all_is_well)) as outbox,
        closing(Port(serial_path, settings.baud)) as port,
        ThreadPoolExecutor(2, "gateway") as threads,
    ):
        log.info(
            "Gateway %s reads %s at %d baud; %d reports wait",
            *(settings.gateway_id, port.path, port.baud, outbox.waiting),
        )
        radio, mesh, timekeeper = Radio(port), Mesh(), Timekeeper(clock)
        receiver, vigil = Receiver(radio, outbox, mesh, timekeeper), RadioMonitor(radio, outbox)
        health = StatusReporter(radio, outbox, mesh, receiver, vigil, timekeeper)
        uplink = Uplink(
            settings, health, RemoteCommandRunner(partial(perform, radio=radio, mesh=mesh, time=timekeeper))
        )
        if settings.metrics_address:
            from hazecast_gateway.metrics import register_metrics

            register_metrics(health)
        others = [threads.submit(uplink.run, stop), threads.submit(vigil.run, stop)]
        try:
            while not stop.is_set() and not any(each.done() for each in others):
                receiver.pump()
                if time.monotonic() - uplink.turned_s < HUNG_AFTER_S:
                    watchdog.all_is_well()
                if not port.is_open and not stop.wait(REOPEN_EVERY_S):
                    port.reopen()
            receiver.finish()
        finally:
            stop.set()
            radio.closed.set()
        for each in others:
            each.result()  # if one failed, so does the process
