"""The API service."""

import logging
import socket
import threading
from contextlib import closing

import uvicorn

from hazecast.errors import HazecastError
from hazecast.settings import Settings
from hazecast_api.app import create_app
from hazecast_store.opening import open_database

log = logging.getLogger(__name__)

FINISH_REQUESTS_S = 5


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = str(error.strerror or error).partition(" (")[0]
        raise HazecastError(
            f"Cannot listen on {host} port {port}: {reason}. "
            "Choose another with --port, or check the api_host setting."
        ) from None


def base_url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run_api(settings: Settings, port: int, stop: threading.Event) -> None:
    with closing(open_database(settings)) as database, listen(settings.api_host, port) as listener:
        app = create_app(database, settings)
        config = uvicorn.Config(
            app, log_config=None, access_log=False, timeout_graceful_shutdown=FINISH_REQUESTS_S
        )
        server = uvicorn.Server(config)

        def exit_on_stop() -> None:
            stop.wait()
            server.should_exit = True

        threading.Thread(target=exit_on_stop, daemon=True).start()
        log.info("Serving on %s", base_url(settings.api_host, listener.getsockname()[1]))
        server.run([listener])
