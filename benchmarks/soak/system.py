"""The real services, and the faults that can strike them."""

import sqlite3
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from common.processes import environment
from common.relay import Relay
from hazecast.atomic_write import write_private
from hazecast.times import DAY, HOUR

GATEWAY_SCRIPT = Path(__file__).with_name("gateway_with_clock.py")
# A clock that is a few seconds off is not corrected, so the two gateways never agree on a sample's time.
USUAL_CLOCK_AHEAD_S = {"roof": 0, "tower": 4}
# The last of these jumps goes back to before any gateway ran, as a clock without a battery does.
CLOCK_JUMPS = (0 * HOUR, HOUR, -HOUR, 8 * HOUR, -DAY, 365 * DAY, -50 * 365 * DAY)


class FailingSystem:
    """Two gateways, a broker and ingest, with relays on the uplinks and on the way to the database."""

    def __init__(self, services, url, radio_by_gateway, generator):
        self._services = services
        self._radio_by_gateway = radio_by_gateway
        self._generator = generator
        self._uplinks = {gateway: Relay("127.0.0.1", services.broker_port) for gateway in radio_by_gateway}
        server = urlsplit(url)
        self._database_link = Relay(server.hostname, server.port or 5432)
        _, _, host_and_port = server.netloc.rpartition("@")
        self.relayed_url = url.replace(host_and_port, f"127.0.0.1:{self._database_link.port}")
        self._starters = {
            "broker": services.start_broker,
            "ingest": partial(services.start, "ingest", database_url=self.relayed_url),
        }
        for gateway in radio_by_gateway:
            self._set_clock(gateway, jump_s=0)
            self._starters[gateway] = partial(self._start_gateway, gateway)

    def keep_running(self):
        """Start each service that does not run, as systemd would."""
        for name, start_service in self._starters.items():
            process = self._services.processes.get(name)
            if process is None or process.poll() is not None:
                start_service()

    def gateways_know_server(self):
        """Tell whether ingest has told both gateways the time, as it has on any installed network."""
        homes = [self._services.home / gateway for gateway in self._radio_by_gateway]
        return all((home / "server-tells-time").exists() for home in homes)

    def outboxes_are_empty(self):
        """Tell whether every report that a gateway took has had its receipt."""
        for gateway in self._radio_by_gateway:
            with closing(sqlite3.connect(self._services.home / gateway / "outbox.db")) as outbox:
                if outbox.execute("SELECT 1 FROM reports LIMIT 1").fetchone():
                    return False
        return True

    def silence_uplink(self, seconds):
        """Let one gateway's uplink drop all bytes, while its connection stays open."""
        self._uplinks[self._any_gateway()].silence(seconds)

    def short_faults(self):
        """Return the faults by name. Each is a function that strikes, and soon returns."""
        return {
            "gateway killed": lambda: self._kill_and_restart(self._any_gateway()),
            "clock jumped": self._jump_clock,
            "broker killed": partial(self._kill_and_restart, "broker"),
            "ingest killed": partial(self._kill_and_restart, "ingest"),
            "database cut off": partial(self._cut, self._database_link),
            "uplink cut": lambda: self._cut(self._uplinks[self._any_gateway()]),
            "cable pulled": self._pull_cable,
        }

    def _any_gateway(self):
        return self._generator.choice(list(self._radio_by_gateway))

    def _start_gateway(self, gateway):
        broker_url = f"mqtt://127.0.0.1:{self._uplinks[gateway].port}"
        variables = environment(self._services.home / gateway, gateway_id=gateway, mqtt_url=broker_url)
        serial_path = self._radio_by_gateway[gateway].port
        command = [sys.executable, GATEWAY_SCRIPT, serial_path, self._clock_file(gateway)]
        self._services.spawn(gateway, command, variables)

    def _clock_file(self, gateway):
        return self._services.home / f"{gateway}.clock"

    def _set_clock(self, gateway, jump_s):
        write_private(self._clock_file(gateway), str(USUAL_CLOCK_AHEAD_S[gateway] + jump_s))

    def _jump_clock(self):
        """Set a gateway's clock to another wrong time. It stays so until its next jump."""
        gateway = self._any_gateway()
        now_s = float(self._clock_file(gateway).read_text()) - USUAL_CLOCK_AHEAD_S[gateway]
        others = [jump for jump in CLOCK_JUMPS if jump.total_seconds() != now_s]
        self._set_clock(gateway, self._generator.choice(others).total_seconds())
        time.sleep(0.3)

    def _kill_and_restart(self, name):
        self._services.kill(name)
        time.sleep(self._generator.uniform(0, 0.5))
        self._starters[name]()

    def _cut(self, relay):
        relay.cut(self._generator.uniform(0.3, 1.5))

    def _pull_cable(self):
        faults = self._radio_by_gateway[self._any_gateway()].mesh.faults
        faults.cable_pulled = True
        time.sleep(0.5)
        faults.cable_pulled = False
