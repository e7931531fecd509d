"""Running the real `hazecast` command in a scratch home, once or as services."""

import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from hazecast_cli.runtime.embedded_broker import free_port, is_listening


class Cost(NamedTuple):
    """What a piece of work took. The peak of resident memory is known only for a process of its own."""

    wall_s: float
    cpu_s: float
    peak_kib: int | None = None


def command_line(*arguments):
    """Return the command line that runs `hazecast` with this interpreter."""
    return [sys.executable, "-m", "hazecast_cli", *map(str, arguments)]


def environment(home, **settings):
    """Return this process's environment, with the given settings in place of the user's."""
    variables = {name: value for name, value in os.environ.items() if not name.startswith("HAZECAST_")}
    for name, value in settings.items():
        variables[f"HAZECAST_{name.upper()}"] = value
    variables["HAZECAST_HOME"] = str(home)
    return variables


def run_hazecast(home, *arguments, **settings):
    """Run a command to its end, and return its output."""
    variables = environment(home, **settings)
    return subprocess.check_output(command_line(*arguments), env=variables, text=True)


def measure_hazecast(home, *arguments, stdout=subprocess.DEVNULL, **settings):
    """Run a command to its end, and return its cost, the start of Python included."""
    start_s = time.perf_counter()
    process = subprocess.Popen(command_line(*arguments), env=environment(home, **settings), stdout=stdout)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"`hazecast {arguments[0]}` failed.")
    return Cost(time.perf_counter() - start_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)


def wait_until(check, timeout_s=300, every_s=0.1):
    """Call `check` until it gives a true value."""
    give_up_s = time.monotonic() + timeout_s
    while not check():
        if time.monotonic() > give_up_s:
            raise TimeoutError(f"waited {timeout_s} s")
        time.sleep(every_s)


@contextmanager
def scratch_folder():
    """Give a temporary folder."""
    with TemporaryDirectory() as folder:
        yield Path(folder)


@contextmanager
def running_radio(coordinator):
    """Run a simulated coordinator on a thread of this process, and close it afterwards."""
    stop = threading.Event()
    thread = threading.Thread(target=coordinator.run, args=[stop])
    with closing(coordinator):
        thread.start()
        try:
            yield coordinator
        finally:
            stop.set()
            thread.join()


@contextmanager
def scratch_services(**settings):
    """Give `Services` in a temporary home, and kill them all afterwards."""
    with scratch_folder() as home, closing(Services(home, **settings)) as services:
        yield services


class Services:
    """Real services as child processes, which share a home and a Mosquitto of their own."""

    def __init__(self, home, **settings):
        self.home = home
        self.broker_port = free_port()
        self.settings = {"mqtt_url": f"mqtt://127.0.0.1:{self.broker_port}"} | settings
        self.processes = {}

    def start(self, name, *arguments, **settings):
        """Start the service that the command `name` runs, and return its process."""
        variables = environment(self.home, **(self.settings | settings))
        return self.spawn(name, command_line(name, *arguments), variables)

    def start_broker(self):
        """Start Mosquitto under the name "broker", and wait until it listens."""
        program = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
        if program is None:
            sys.exit("This benchmark needs Mosquitto, which is not installed.")
        configuration = self.home / "mosquitto.conf"
        configuration.write_text(
            f"listener {self.broker_port} 127.0.0.1\nallow_anonymous true\nset_tcp_nodelay true\n"
        )
        self.spawn("broker", [program, "-c", configuration], None)
        wait_until(lambda: is_listening(self.broker_port))

    def start_server(self):
        """Start the broker, ingest and the API, wait until they are ready, and return the API's port."""
        self.start_broker()
        self.start("ingest")
        api_port = free_port()
        self.start("api", "--port", api_port)
        wait_until(lambda: is_listening(api_port) and "Connected" in self.log("ingest"))
        return api_port

    def log(self, name):
        """Return all that a service has written, over all its starts."""
        return (self.home / f"{name}.log").read_text()

    def kill(self, name):
        """Kill a service without letting it clean up."""
        self.processes[name].kill()
        self.processes[name].wait()

    def close(self):
        """Kill every service."""
        for name in self.processes:
            self.kill(name)

    def spawn(self, name, command, variables):
        """Start any program under a name, with its output in that name's log."""
        with (self.home / f"{name}.log").open("a") as log:
            self.processes[name] = subprocess.Popen(command, env=variables, stdout=log, stderr=log)
        return self.processes[name]
