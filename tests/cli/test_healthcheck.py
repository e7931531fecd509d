import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from hazecast_cli.healthcheck import check


class StatusFromPath(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(int(self.path.removeprefix("/")))
        self.end_headers()


def test_only_a_success_passes_and_a_failure_says_why():
    with HTTPServer(("127.0.0.1", 0), StatusFromPath) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{server.server_port}"
        try:
            check(f"{url}/200")
            with pytest.raises(SystemExit, match="is not healthy: HTTP Error 503"):
                check(f"{url}/503")
        finally:
            server.shutdown()
