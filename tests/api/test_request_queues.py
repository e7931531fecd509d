"""Slow requests and quick ones together, against the real server on loopback."""

import socket
import threading
import time
from contextlib import ExitStack

import httpx
import pytest

from hazecast.settings.loader import load_settings
from hazecast_api.service import run_api
from hazecast_cli.runtime.embedded_broker import free_port
from hazecast_store.services import compliance, stations
from tests.support.processes import eventually, get_json


@pytest.fixture
def port(database, hazecast):
    hazecast("station", "add", "roof")
    port = free_port()
    stop = threading.Event()
    server = threading.Thread(target=run_api, args=(load_settings(), port, stop))
    server.start()
    try:
        eventually(lambda: get_json(port, "/readyz"))
        yield port
    finally:
        stop.set()
        server.join()


class EndlessReports:
    """Stands for the reports of a city so large that reading it outlasts the test."""

    def __init__(self):
        self.begun = 0
        self.running = 0
        self.is_test_over = False

    def __call__(self, view, *_):
        self.begun += 1
        self.running += 1
        try:
            while not self.is_test_over:
                stations.list_all(view.connection)
                time.sleep(0.01)
        finally:
            self.running -= 1


@pytest.fixture
def reports(port, monkeypatch):
    endless = EndlessReports()
    monkeypatch.setattr(compliance, "report_of_area", endless)
    yield endless
    endless.is_test_over = True


def send_request(port, method, path, *headers, body=""):
    connection = socket.create_connection(("127.0.0.1", port))
    lines = [f"{method} {path} HTTP/1.1", "Host: localhost", f"Content-Length: {len(body)}", *headers]
    connection.sendall("\r\n".join([*lines, "", body]).encode())
    return connection


def test_reports_hold_up_nothing_else_and_end_with_their_clients(any_database, port, reports, hazecast):
    token = hazecast("token", "create", "phone", "--scope", "operate").out.strip()
    with ExitStack() as stack:
        client = stack.enter_context(httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False))
        client.timeout = 20
        with ExitStack() as connections:
            for number in range(20):
                connections.enter_context(send_request(port, "GET", f"/v1/report?period=2026&_={number}"))
            eventually(lambda: reports.running)

            for path in ("/readyz", "/v1/aqi", "/v1/stations/roof/history", "/v1/analysis?days=1"):
                assert client.get(path).status_code == 200
            added = client.post(
                "/v1/stations", json={"id": "new"}, headers={"Authorization": f"Bearer {token}"}
            )
            assert added.is_success

        # This is in the same lane, so it is answered only once the twenty have ended.
        assert client.get("/v1/report?station=roof").status_code == 200
    assert reports.running == 0
    # The next in line may begin before its own client's leaving is seen.
    assert reports.begun < 20


def test_writes_that_wait_for_the_database_hold_up_no_read(port, database, hazecast):
    token = hazecast("token", "create", "phone", "--scope", "operate").out.strip()
    headers = (f"Authorization: Bearer {token}", "Content-Type: application/json")
    with ExitStack() as connections:
        with database.write("network"):
            writes = [
                connections.enter_context(
                    send_request(port, "POST", "/v1/stations", *headers, body=f'{{"id": "s{number}"}}')
                )
                for number in range(12)
            ]
            for _ in range(3):
                assert get_json(port, "/readyz")
        assert all(write.recv(10) == b"HTTP/1.1 2" for write in writes)
