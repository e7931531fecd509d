"""`hazecast up`, which runs all services on one machine."""

import signal
from concurrent.futures import ThreadPoolExecutor

import psutil

from hazecast_cli.runtime.embedded_broker import free_port
from tests.support.processes import eventually, get_json
from tests.support.radio import address_of

# These are more than the API has threads or database connections.
CLIENTS = 80


def test_up_reads_the_simulator_and_restarts_a_service_that_dies(services, hazecast):
    services.start("simulate")
    eventually(lambda: "\n" in services.log("simulate"))
    serial_port = services.log("simulate").splitlines()[0]
    hazecast("station", "add", "roof")
    hazecast("node", "place", address_of(0), "roof", "--since", "2020-01-01")
    port = free_port()
    up = services.start("up", "--serial", serial_port, "--port", port)

    def station_aqi():
        return get_json(port, "/v1/stations/roof/aqi") or {}

    eventually(lambda: station_aqi().get("aqi"))
    with ThreadPoolExecutor(CLIENTS) as clients:
        requests = [clients.submit(station_aqi) for _ in range(CLIENTS)]
    assert all(request.result() for request in requests)

    [api] = [child for child in psutil.Process(up.pid).children() if "api" in child.cmdline()]
    api.kill()
    eventually(lambda: "The api service ended" in services.log("up"))
    assert eventually(station_aqi)["simulated"] is True

    up.send_signal(signal.SIGTERM)
    assert up.wait(60) == 0
