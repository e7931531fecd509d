"""The trials of searches for a network's settings."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, insert, select

from hazecast_store.db.schema import tuning_trials


class Trial(NamedTuple):
    model: str
    study: str
    data_until: datetime
    # By branch and name.
    settings: dict[str, dict[str, float]]
    error: float


def add(connection: Connection, trial: Trial) -> None:
    connection.execute(insert(tuning_trials).values(trial._asdict()))


def newest_studies(connection: Connection, data_until: datetime) -> dict[str, list[Trial]]:
    """By model, the trials of its last study that saw no data after `data_until`."""
    query = (
        select(tuning_trials).where(tuning_trials.c.data_until <= data_until).order_by(tuning_trials.c.key)
    )
    found = [Trial(*row) for _, *row in connection.execute(query)]
    last = {trial.model: (trial.model, trial.study, trial.data_until) for trial in found}
    return {model: [trial for trial in found if trial[:3] == study] for model, study in last.items()}
