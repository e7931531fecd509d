"""The API in the test's process, at a time that the test sets."""

from dataclasses import dataclass
from datetime import datetime

from fastapi.testclient import TestClient

from hazecast.geo.station import Place
from hazecast.settings.loader import load_settings
from hazecast_api.app import create_app
from tests.support.data import at

NOON = at("2026-06-10T12:00")
EAST = Place("east", "=HYPERLINK(1)", 39.9, 116.5)
WEST = Place("west", None, 39.9, 116.3)
HOSTILE_NAME = "<img src=x onerror=alert(1)>"


@dataclass
class Clock:
    """A clock that stands still until a test sets `now`."""

    now: datetime

    def __call__(self):
        return self.now


def client_for(database, clock, hazecast=None, scope=None):
    """Make a client of the API. Given a scope, it carries a new token that has that scope."""
    headers = {}
    if scope:
        token = hazecast("token", "create", scope, "--scope", scope).out.strip()
        headers["Authorization"] = f"Bearer {token}"
    return TestClient(create_app(database, load_settings(), clock), headers=headers)
