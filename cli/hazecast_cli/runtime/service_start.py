"""What every service does before its own work begins."""

import threading

from hazecast.errors import HazecastError
from hazecast.runtime.logging import configure_logging
from hazecast.settings.definitions import Settings
from hazecast.settings.loader import load_settings
from hazecast_cli.runtime.signals import stop_on_signals

# Each service adds this to the port of `metrics_address`, so that they can share a machine. The API is not
# here because it serves /metrics on its own port.
_METRICS_PORT_OFFSET = {"ingest": 0, "forecaster": 1, "gateway": 2}


def start_service(service: str) -> tuple[Settings, threading.Event]:
    """Set up signals, logging and metrics. Return the settings, and the event that says when to stop."""
    stop = stop_on_signals()
    settings = load_settings()
    configure_logging(service, settings.log_format)
    if settings.metrics_address and service in _METRICS_PORT_OFFSET:
        _serve_metrics(service, settings.metrics_address)
    return settings, stop


def _serve_metrics(service: str, address: str) -> None:
    from prometheus_client import start_http_server

    host, _, first_port = address.rpartition(":")
    try:
        start_http_server(int(first_port) + _METRICS_PORT_OFFSET[service], host)
    except (OSError, OverflowError) as error:
        raise HazecastError(
            f"Cannot serve the metrics of {service}: {error}. Check metrics_address."
        ) from None
