"""What services are given besides their own arguments: who acts, or the terms on which the store is read."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection

from hazecast.aqi import StandardChoice, standard_for
from hazecast.aqi.standard import Standard
from hazecast.settings.definitions import Settings


class Actor(NamedTuple):
    """Who makes a change, and when. The audit log records both."""

    name: str
    now: datetime


@dataclass(frozen=True)
class StoreView:
    """One consistent read of the store, at one moment and under one AQI standard."""

    connection: Connection
    settings: Settings
    now: datetime
    standard_choice: StandardChoice

    def standard(self, start: datetime) -> Standard:
        """Return the AQI standard for the hour or day that begins at `start`."""
        return standard_for(self.standard_choice, start)

    def local(self, moment: datetime) -> datetime:
        """Return the same instant in the city's time zone."""
        return moment.astimezone(self.settings.timezone)
