"""Real services as child processes, on loopback."""

import subprocess
import sys
import time

import httpx

from hazecast_cli.runtime.embedded_broker import free_port, is_listening

_CLIENT = httpx.Client(trust_env=False, timeout=30, limits=httpx.Limits(max_keepalive_connections=0))


def eventually(check, timeout_s=90):
    """Wait for a true result of `check`, and return it. The time-out only guards against hanging."""
    give_up_s = time.monotonic() + timeout_s
    while not (result := check()):
        assert time.monotonic() < give_up_s, f"waited {timeout_s} s"
        time.sleep(0.1)
    return result


def get_json(port, path):
    """Return the JSON that a local server has at a path, or None unless it answers with 200."""
    try:
        reply = _CLIENT.get(f"http://127.0.0.1:{port}{path}")
    except httpx.TransportError:
        return None
    return reply.json() if reply.status_code == 200 else None


class Services:
    """Child processes, whose logs are kept in a folder by name."""

    def __init__(self, folder):
        self.folder = folder
        self._processes = []

    def start(self, *arguments):
        """Start a `hazecast` command, whose log has the command's name, and return its process."""
        return self.start_program(arguments[0], sys.executable, "-m", "hazecast_cli", *arguments)

    def start_program(self, name, *command):
        """Start any program, with its output added to the log `name`, and return its process."""
        with (self.folder / f"{name}.log").open("a") as log:
            self._processes.append(subprocess.Popen(list(map(str, command)), stdout=log, stderr=log))
        return self._processes[-1]

    def log(self, name):
        """Return all that the processes of this name have written."""
        return (self.folder / f"{name}.log").read_text()

    def close(self):
        """Kill every process, and print the end of each log, which pytest shows if the test failed."""
        for process in self._processes:
            kill(process)
        for log in sorted(self.folder.glob("*.log")):
            print(f"--- {log.name}\n{log.read_text()[-4000:]}")


def kill(process):
    """Kill a process without letting it clean up."""
    process.kill()
    process.wait()


class Broker:
    """Mosquitto without persistence, or the embedded broker: either forgets everything when killed."""

    def __init__(self, services, mosquitto):
        self._services, self._mosquitto = services, mosquitto
        self.process = None
        self.port = free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"

    def start(self):
        """Start the broker, or start it again on the same port, and wait until it listens."""
        if self._mosquitto:
            configuration = self._services.folder / "mosquitto.conf"
            configuration.write_text(f"listener {self.port} 127.0.0.1\nallow_anonymous true\n")
            self.process = self._services.start_program("broker", self._mosquitto, "-c", configuration)
        else:
            self.process = self._services.start("broker", "--port", self.port)
        eventually(lambda: is_listening(self.port))
