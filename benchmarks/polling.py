"""Polling the API, beside a bare FastAPI route with the same bytes. `growth.py` runs it."""

import multiprocessing
import selectors
import socket
import statistics
import time
from contextlib import ExitStack

import httpx
import uvicorn
from city import this_hour
from fastapi import FastAPI, Response
from harness import Rig, hazecast, print_header, print_row, wait_until
from playwright.sync_api import sync_playwright

from hazecast.times import HOUR
from hazecast_api.service import listen

CONNECTIONS, ROUND_S, ROUNDS = 16, 2, 3
_CLIENT = httpx.Client(trust_env=False, timeout=60)


def get(port: int, path: str) -> httpx.Response:
    return _CLIENT.get(f"http://127.0.0.1:{port}{path}", headers={"Accept-Encoding": "identity"})


def uncached_ms(port: int, path: str, times: int) -> float:
    """The median. A new query string makes the server work each reply out."""
    replies = [get(port, f"{path}?new={time.time_ns()}").raise_for_status() for _ in range(times)]
    return 1000 * statistics.median(reply.elapsed.total_seconds() for reply in replies)


def requests_per_s(port: int, path: str) -> float:
    """On raw sockets, so that the client is not what is measured."""
    request, answered = f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode(), 0
    ending = get(port, path).raise_for_status().content[-24:]
    with ExitStack() as stack, selectors.DefaultSelector() as selector:
        for _ in range(CONNECTIONS):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
            selector.register(connection, selectors.EVENT_READ, bytearray())
            connection.send(request)
        until_s = time.monotonic() + ROUND_S
        while time.monotonic() < until_s:
            for key, _ in selector.select(1):
                key.data.extend(key.fileobj.recv(1 << 20))
                if key.data.endswith(ending):
                    answered += key.data.startswith(b"HTTP/1.1 200")
                    key.data.clear()
                    key.fileobj.send(request)
    return answered / ROUND_S


def _serve_bare(body: bytes, listener: socket.socket) -> None:
    app = FastAPI()

    @app.get("/v1/stations/{station_id}/{what}")
    async def route(station_id: str, what: str) -> Response:
        return Response(body, media_type="application/json")

    uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False)).run([listener])


def print_rates(port: int) -> None:
    print_header("Polling", "Bytes", "Hazecast, requests/s", "Bare FastAPI", "Ratio")
    for path in ("/v1/stations/s7/aqi", "/v1/stations/s7/forecast"):
        body = get(port, path).raise_for_status().content
        with listen("127.0.0.1", 0) as listener:
            bare = multiprocessing.Process(target=_serve_bare, args=(body, listener))
            bare.start()
            rounds = [
                [requests_per_s(each, path) for each in (port, listener.getsockname()[1])]
                for _ in range(ROUNDS)
            ]
            bare.kill()
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        print_row([path, len(body), f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.0%}"])


def print_lag(rig: Rig, port: int) -> None:
    """From the end of a command that changes the newest hour, to a polled reply that shows it."""
    lags_s = []
    for number in range(5):
        path, file = f"/v1/stations/s{number}/aqi", rig.home / "late.csv"
        before = get(port, path).json()["values"]
        file.write_text(f"station,time,pm25\ns{number},{(this_hour() - HOUR).isoformat()},{70 + number}\n")
        hazecast(rig.home, "import", file, "--stamp", "start", **rig.settings)
        start_s = time.monotonic()
        wait_until(lambda path=path, before=before: get(port, path).json()["values"] != before, 30, 0.02)
        lags_s.append(time.monotonic() - start_s)
    print(f"\nBehind the store by at most {max(lags_s):.2f} s")


def print_overview(port: int) -> None:
    """Each in a new browser profile. The first also finds the server with no reply in memory."""
    seconds = []
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path="/usr/bin/chromium", args=quiet)
        for _ in range(4):
            page = browser.new_page(viewport={"width": 1920, "height": 1080})
            start_s = time.monotonic()
            page.goto(f"http://127.0.0.1:{port}/")
            page.wait_for_selector("main[aria-busy=false] a.name")
            seconds.append(f"{time.monotonic() - start_s:.2f}")
            page.close()
    print(f"The overview is usable after {', '.join(seconds)} s")
