"""Runs the services as child processes, restarts those that die, and stops them in order."""

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec

from hazecast.errors import HazecastError
from hazecast_cli.runtime import embedded_broker

log = logging.getLogger(__name__)

# A service that exits with an error this soon after its first start has a setting to mend.
STARTUP_S = 15.0
MAX_RESTART_DELAY_S = 30.0
STOP_TIMEOUT_S = 8.0


def require_all_extras() -> None:
    """Fails now, with the message of a missing extra, rather than in a child."""
    for module in ("tensorflow", "fastapi"):
        if find_spec(module) is None:
            raise ModuleNotFoundError(name=module)


@dataclass
class _Service:
    arguments: tuple[str, ...]
    process: subprocess.Popen[bytes]
    started_s: float
    # It is not started again when it ends.
    once: bool = False
    restarted: bool = False
    delay_s: float = 1.0
    restart_at_s: float | None = None


class Supervisor:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = dict(environment)
        self._services: list[_Service] = []

    def start(self, *arguments: str, once: bool = False) -> None:
        """`arguments` are those of the `hazecast` command."""
        self._services.append(_Service(arguments, self._spawn(arguments), time.monotonic(), once))

    def start_broker(self, preferred_port: int = 0) -> None:
        """The services started after this use it."""
        port = embedded_broker.free_port(preferred_port)
        self._environment["HAZECAST_MQTT_URL"] = url = f"mqtt://{embedded_broker.HOST}:{port}"
        self.start("broker", "--port", str(port))
        while not embedded_broker.is_listening(port):
            self.check()
            time.sleep(0.05)
        log.info("The embedded broker is at %s", url)

    def check(self) -> None:
        now_s = time.monotonic()
        for service in self._services:
            name, code, lived_s = service.arguments[0], service.process.poll(), now_s - service.started_s
            if code is None or service.once:
                continue
            if code > 0 and not service.restarted and lived_s < STARTUP_S:
                raise HazecastError(f"The {name} service could not start; the reason is above.")
            if service.restart_at_s is None:
                _end(service.process)
                service.delay_s = (
                    1.0 if lived_s > MAX_RESTART_DELAY_S else min(2 * service.delay_s, MAX_RESTART_DELAY_S)
                )
                service.restart_at_s = now_s + service.delay_s
                log.error(
                    "The %s service ended with code %d. Starting it again in %d s.",
                    name,
                    code,
                    service.delay_s,
                )
            elif now_s >= service.restart_at_s:
                service.process, service.started_s = self._spawn(service.arguments), now_s
                service.restarted, service.restart_at_s = True, None

    def close(self) -> None:
        """In reverse, so that the gateway can say goodbye through the broker and ingest."""
        for service in reversed(self._services):
            if service.restart_at_s is None:
                if service.process.poll() is not None and service.once:
                    continue  # its process id may be another's by now
                service.process.terminate()
                with suppress(subprocess.TimeoutExpired):
                    service.process.wait(STOP_TIMEOUT_S)
                _end(service.process)

    def _spawn(self, arguments: tuple[str, ...]) -> subprocess.Popen[bytes]:
        # In a session of its own, so that Ctrl-C reaches only the supervisor.
        command = [sys.executable, "-P", "-m", "hazecast_cli", "--supervised", *arguments]
        return subprocess.Popen(command, env=self._environment, stdin=subprocess.PIPE, start_new_session=True)


def _end(process: subprocess.Popen[bytes]) -> None:
    """The process and any children it has left."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
