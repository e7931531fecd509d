"""The trials of the searches for a network's settings."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, insert, select

from hazecast_store.db.schema import tuning_trials


class Trial(NamedTuple):
    """One training of a network with some settings, and how well it did."""

    model: str
    # Trials can be compared only if they have the same study and the same `data_until`.
    study: str
    data_until: datetime
    # By branch, the value of each setting.
    settings: dict[str, dict[str, float]]
    # Its error on the held-out weeks, divided by that of persistence.
    error: float


def add(connection: Connection, trial: Trial) -> None:
    """Store a finished trial."""
    connection.execute(insert(tuning_trials).values(trial._asdict()))


def up_to(connection: Connection, data_until: datetime) -> list[Trial]:
    """Return the trials that saw no data after `data_until`, in the order in which they were run."""
    columns = [tuning_trials.c[name] for name in Trial._fields]
    query = select(*columns).where(tuning_trials.c.data_until <= data_until).order_by(tuning_trials.c.key)
    return [Trial(*row) for row in connection.execute(query)]
