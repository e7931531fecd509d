"""One log format for every process: lines for people, or JSON for a collector."""

import json
import logging
from datetime import UTC, datetime
from typing import Literal


class _JsonFormatter(logging.Formatter):
    def __init__(self, service: str) -> None:
        super().__init__()
        self._service = service

    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "service": self._service,
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info:
            fields["exception"] = self.formatException(record.exc_info)
        return json.dumps(fields, ensure_ascii=False)


def configure_logging(service: str, form: Literal["text", "json"]) -> None:
    """Libraries speak only of their errors, and Hazecast of its progress too."""
    handler = logging.StreamHandler()
    text = logging.Formatter(f"%(asctime)s {service:<10} %(levelname)-7s %(message)s", "%Y-%m-%d %H:%M:%S")
    handler.setFormatter(_JsonFormatter(service) if form == "json" else text)
    logging.basicConfig(level=logging.ERROR, handlers=[handler])
    for part in ("", "_gateway", "_ingest", "_forecaster", "_api", "_simulator", "_cli"):
        logging.getLogger(f"hazecast{part}").setLevel(logging.INFO)
