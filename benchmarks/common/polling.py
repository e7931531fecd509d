"""Timing the API's replies, and a bare FastAPI server to compare them with."""

import multiprocessing
import selectors
import socket
import statistics
import time
from contextlib import ExitStack, contextmanager

import httpx
import uvicorn
from fastapi import FastAPI, Response

from hazecast_api.service import listen

CONNECTIONS = 16
POLLING_S = 2
# A reply on a raw socket is taken as whole when it ends with this many last bytes of the known body.
_ENDING_BYTES = 24
_CLIENT = httpx.Client(trust_env=False, timeout=60)


def get(port, path):
    """Ask a server on this machine for an uncompressed reply."""
    return _CLIENT.get(f"http://127.0.0.1:{port}{path}", headers={"Accept-Encoding": "identity"})


def uncached_reply_ms(port, path, request_count):
    """Return the median time of a reply. A new query string makes the server work each one out afresh."""
    replies = [get(port, f"{path}?_={time.time_ns()}").raise_for_status() for _ in range(request_count)]
    return 1000 * statistics.median(reply.elapsed.total_seconds() for reply in replies)


def requests_per_s(port, path):
    """Poll a path as fast as it is answered. Raw sockets keep the client from being what is measured."""
    request = f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
    ending = get(port, path).raise_for_status().content[-_ENDING_BYTES:]
    answered = 0
    with ExitStack() as stack, selectors.DefaultSelector() as selector:
        for _ in range(CONNECTIONS):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
            selector.register(connection, selectors.EVENT_READ, bytearray())
            connection.send(request)
        until_s = time.monotonic() + POLLING_S
        while time.monotonic() < until_s:
            for key, _ in selector.select(1):
                connection, reply = key.fileobj, key.data
                reply.extend(connection.recv(1 << 20))
                if reply.endswith(ending):
                    if reply.startswith(b"HTTP/1.1 200"):
                        answered += 1
                    reply.clear()
                    connection.send(request)
    return answered / POLLING_S


@contextmanager
def bare_server(body):
    """Give the port of a FastAPI process that answers a station's routes with fixed bytes."""
    with listen("127.0.0.1", 0) as listener:
        process = multiprocessing.Process(target=_serve_fixed_bytes, args=(body, listener))
        process.start()
        _, port = listener.getsockname()
        try:
            yield port
        finally:
            process.kill()


def _serve_fixed_bytes(body, listener):
    app = FastAPI()

    @app.get("/v1/stations/{station_id}/{what}")
    async def route(station_id: str, what: str) -> Response:
        return Response(body, media_type="application/json")

    uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False)).run([listener])
