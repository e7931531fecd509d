"""Mending what a clock that ran ahead has left in the store, once it is right again.

A time in the future would otherwise stand until it has come. Each step here is harmless if it is the present
clock that is wrong: it deletes nothing that cannot be derived again.
"""

import logging
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from hazecast.times import CLOCK_TOLERANCE, EARLIEST, Period
from hazecast_store.db.engine import Database
from hazecast_store.services import retention
from hazecast_store.tables import forecast_scores, node_status, readings

log = logging.getLogger(__name__)


def recover(database: Database, zone: ZoneInfo, now: datetime) -> None:
    """Thaw the hours that were frozen in advance, and take back other records of a future time."""
    horizon = now + CLOCK_TOLERANCE
    with database.read() as connection:
        is_frozen_in_advance = retention.corrected_pruning(connection, zone, now) is not None
        future_node_keys = node_status.last_read_after(connection, horizon)
        early_run_keys = forecast_scores.scored_beyond(connection, horizon)
    if not (is_frozen_in_advance or future_node_keys or early_run_keys):
        return
    log.warning("The store has records from the future, so a clock was wrong. They are being corrected.")
    with database.write(lock="hourly") as connection:
        retention.thaw_wrongly_frozen(connection, zone, now)
        for node_key in future_node_keys:
            _set_back_last_reading(connection, node_key, now)
        forecast_scores.make_due_again(connection, early_run_keys)


def _set_back_last_reading(connection: Connection, node_key: int, now: datetime) -> None:
    """Let a node's status follow its reports again. It takes none that is older than its last."""
    last_at = readings.latest_time(connection, [node_key], Period(EARLIEST, now + timedelta.resolution))
    node_status.set_last_reading_at(connection, node_key, last_at)
