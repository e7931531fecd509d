"""Real services as child processes, on loopback."""

import subprocess
import sys
import time

import httpx

from hazecast_cli.runtime.embedded_broker import free_port, is_listening

_CLIENT = httpx.Client(trust_env=False, timeout=30, limits=httpx.Limits(max_keepalive_connections=0))


def eventually(check, timeout_s=90):
    """The first true result. The time-out guards against hanging, and is no speed target."""
    give_up_s = time.monotonic() + timeout_s
    while not (result := check()):
        assert time.monotonic() < give_up_s, f"waited {timeout_s} s"
        time.sleep(0.1)
    return result


def get_json(port, path):
    """None until the server answers with 200."""
    try:
        reply = _CLIENT.get(f"http://127.0.0.1:{port}{path}")
    except httpx.TransportError:
        return None
    return reply.json() if reply.status_code == 200 else None


class Services:
    def __init__(self, folder):
        self.folder = folder
        self._processes = []

    def start(self, *arguments):
        return self.start_program(arguments[0], sys.executable, "-m", "hazecast_cli", *arguments)

    def start_program(self, name, *command):
        with (self.folder / f"{name}.log").open("a") as log:
            self._processes.append(subprocess.Popen(list(map(str, command)), stdout=log, stderr=log))
        return self._processes[-1]

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def close(self):
        for process in self._processes:
            kill(process)
        for log in sorted(self.folder.glob("*.log")):
            print(f"--- {log.name}\n{log.read_text()[-4000:]}")  # shown if the test failed


def kill(process):
    process.kill()
    process.wait()


class Broker:
    """Mosquitto without persistence, or the embedded broker: either forgets everything when killed."""

    def __init__(self, services, mosquitto):
        self._services, self._mosquitto = services, mosquitto
        self.port = free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"

    def start(self):
        if self._mosquitto:
            configuration = self._services.folder / "mosquitto.conf"
            configuration.write_text(f"listener {self.port} 127.0.0.1\nallow_anonymous true\n")
            self.process = self._services.start_program("broker", self._mosquitto, "-c", configuration)
        else:
            self.process = self._services.start("broker", "--port", self.port)
        eventually(lambda: is_listening(self.port))
