"""Running the services as child processes, restarting those that die, and stopping them in order."""

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from hazecast.errors import HazecastError
from hazecast_cli.runtime import embedded_broker

log = logging.getLogger(__name__)

CHECK_EVERY_S = 0.5
# A service that exits with an error this soon after its first start has a setting to mend.
STARTUP_S = 15.0
MIN_RESTART_DELAY_S = 1.0
MAX_RESTART_DELAY_S = 30.0
STOP_TIMEOUT_S = 8.0
_BROKER_POLL_S = 0.05


@dataclass
class _Child:
    """One supervised process. Its times are those of `time.monotonic`."""

    arguments: tuple[str, ...]
    process: subprocess.Popen[bytes]
    started_s: float
    runs_once: bool
    was_restarted: bool = False
    restart_delay_s: float = MIN_RESTART_DELAY_S
    # This is set from the moment that its death is noticed until it runs again.
    restart_at_s: float | None = None

    @property
    def name(self) -> str:
        return self.arguments[0]


class Supervisor:
    """A group of `hazecast` child processes. Its owner calls `check` regularly, and `close` at the end."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = dict(environment)
        self._children: list[_Child] = []

    def start(self, *arguments: str, once: bool = False) -> None:
        """Start `hazecast` with these arguments. With `once`, it is not started again when it ends."""
        self._children.append(_Child(arguments, self._spawn(arguments), time.monotonic(), runs_once=once))

    def start_broker(self, preferred_port: int = 0) -> None:
        """Start the embedded broker and wait until it listens. The services started after this use it."""
        port = embedded_broker.free_port(preferred_port)
        url = f"mqtt://{embedded_broker.HOST}:{port}"
        self._environment["HAZECAST_MQTT_URL"] = url
        self.start("broker", "--port", str(port))
        while not embedded_broker.is_listening(port):
            self.check()
            time.sleep(_BROKER_POLL_S)
        log.info("The embedded broker is at %s", url)

    def check(self) -> None:
        """Notice the services that have died, and start those again whose delay is over."""
        now_s = time.monotonic()
        for child in self._children:
            if child.process.poll() is None or child.runs_once:
                continue
            if child.restart_at_s is None:
                _schedule_restart(child, now_s)
            elif now_s >= child.restart_at_s:
                child.process = self._spawn(child.arguments)
                child.started_s = now_s
                child.was_restarted = True
                child.restart_at_s = None

    def close(self) -> None:
        """Stop the services in reverse order, so that the gateway can sign off through broker and ingest."""
        for child in reversed(self._children):
            has_finished = child.runs_once and child.process.poll() is not None
            if has_finished or child.restart_at_s is not None:
                # Its process id may belong to another process by now.
                continue
            child.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                child.process.wait(STOP_TIMEOUT_S)
            _kill_with_descendants(child.process)

    def _spawn(self, arguments: tuple[str, ...]) -> subprocess.Popen[bytes]:
        # -P keeps the working folder off the import path. In a session of its own, a child does not get
        # the Ctrl-C that is meant for the supervisor.
        command = [sys.executable, "-P", "-m", "hazecast_cli", "--supervised", *arguments]
        return subprocess.Popen(command, env=self._environment, stdin=subprocess.PIPE, start_new_session=True)


def _schedule_restart(child: _Child, now_s: float) -> None:
    """Set when a dead service starts again. The delay doubles while it keeps dying soon after its start."""
    exit_code = child.process.returncode
    lived_s = now_s - child.started_s
    # A negative code means that a signal has killed it, which is no fault of its settings.
    if exit_code > 0 and not child.was_restarted and lived_s < STARTUP_S:
        raise HazecastError(f"The {child.name} service could not start; the reason is above.")
    _kill_with_descendants(child.process)
    if lived_s > MAX_RESTART_DELAY_S:
        child.restart_delay_s = MIN_RESTART_DELAY_S
    else:
        child.restart_delay_s = min(2 * child.restart_delay_s, MAX_RESTART_DELAY_S)
    child.restart_at_s = now_s + child.restart_delay_s
    log.error(
        "The %s service ended with code %d. Starting it again in %d s.",
        child.name,
        exit_code,
        child.restart_delay_s,
    )


def _kill_with_descendants(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
