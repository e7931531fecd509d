"""The API service."""

import itertools
import logging
import socket
import threading
from contextlib import closing, suppress

import uvicorn

from hazecast.errors import HazecastError
from hazecast.health.freshness import HEARTBEAT_EVERY
from hazecast.runtime.systemd import Watchdog
from hazecast.settings.model import Settings
from hazecast.times import utc_now
from hazecast_api.app import create_app
from hazecast_store.connect import open_database
from hazecast_store.db.engine import StoreUnavailableError
from hazecast_store.tables import heartbeats

log = logging.getLogger(__name__)

FINISH_REQUESTS_S = 5


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        reason = str(error.strerror or error).partition(" (")[0]
        raise HazecastError(
            f"Cannot listen on {host} port {port}: {reason}. "
            "Choose another with --port, or check the api_host setting."
        ) from None
    # Connections inherit it. Without it, a reply in two writes waits 40 ms for the client's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def base_url(host: str, port: int) -> str:
    """As seen from this machine."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run_api(settings: Settings, port: int, stop: threading.Event) -> None:
    with closing(open_database(settings)) as database, listen(settings.api_host, port) as listener:
        app = create_app(database, settings)
        config = uvicorn.Config(
            app, log_config=None, access_log=False, timeout_graceful_shutdown=FINISH_REQUESTS_S
        )
        server = uvicorn.Server(config)

        url = base_url(settings.api_host, listener.getsockname()[1])

        def exit_on_stop() -> None:
            watchdog = Watchdog()
            for second in itertools.count():
                if second % HEARTBEAT_EVERY.seconds == 0:
                    with suppress(StoreUnavailableError), database.write() as connection:
                        heartbeats.beat(connection, "api", utc_now(), url)
                watchdog.all_is_well()
                if stop.wait(1):
                    break
            server.should_exit = True

        threading.Thread(target=exit_on_stop, daemon=True).start()
        log.info("Serving on %s", url)
        server.run([listener])
