"""A stand-in on loopback for a webhook or a chat robot."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

URL_SECRET = "TOPSECRET"


class Request(NamedTuple):
    """A request that the receiver got."""

    query: dict
    headers: dict
    content: bytes

    @property
    def body(self):
        return json.loads(self.content)


@dataclass
class Receiver:
    """How the stand-in answers, and the requests that it has got."""

    url: str = ""
    status: int = 200
    # The bodies of its next replies. After them it replies with an empty one.
    answers: list = field(default_factory=list)
    requests: list = field(default_factory=list)

    @property
    def bodies(self):
        return [request.body for request in self.requests]


@contextmanager
def running_receiver():
    """Give a `Receiver` that is served on a thread of the test."""
    receiver = Receiver()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            content = self.rfile.read(int(self.headers["Content-Length"]))
            receiver.requests.append(
                Request(parse_qs(urlsplit(self.path).query), dict(self.headers), content)
            )
            self.send_response(receiver.status)
            self.end_headers()
            if receiver.answers:
                self.wfile.write(receiver.answers.pop(0).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        receiver.url = f"http://127.0.0.1:{server.server_port}/send?key={URL_SECRET}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield receiver
        finally:
            server.shutdown()


def set_channels(monkeypatch, *channels):
    """Set the channels. Each is a webhook named duty that hears of everything, unless it says otherwise."""
    usual = {"name": "duty", "kind": "webhook", "topics": ["proposals", "public", "operational"]}
    monkeypatch.setenv("HAZECAST_CHANNELS", json.dumps([usual | channel for channel in channels]))
