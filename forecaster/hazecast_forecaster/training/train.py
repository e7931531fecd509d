"""Training a new version, and deciding whether it replaces the served one."""

from collections.abc import Callable
from datetime import datetime

import numpy as np

from hazecast.settings.model import Settings
from hazecast.times import Clock
from hazecast_forecaster.data.panel import Array, Panel
from hazecast_forecaster.features.sampler import held_out_hours, never_trained_hours
from hazecast_forecaster.inference.model_cache import load_version
from hazecast_forecaster.models.base import (
    Hyperparameters,
    Parameters,
    TrainingOptions,
    pack,
    unnested,
    unpack,
)
from hazecast_forecaster.models.registry import AUTO, NETWORKS, model_named
from hazecast_forecaster.scoring import validation
from hazecast_store.db.engine import Connection, Database
from hazecast_store.services import stations
from hazecast_store.tables import model_versions, tuning_trials
from hazecast_store.tables.model_versions import UNTRAINED, ModelVersion, Served


def training_options(
    connection: Connection,
    settings: Settings,
    data_until: datetime,
    on_progress: Callable[[float], None] = lambda share: None,
) -> TrainingOptions:
    """With the best settings of each network's last search, if that saw no data after `data_until`."""
    best = {
        name: min(own, key=lambda trial: trial.error)
        for name, own in tuning_trials.newest_studies(connection, data_until).items()
    }
    tuned = {
        name: {branch: Hyperparameters.of(**each) for branch, each in trial.settings.items()}
        for name, trial in best.items()
    }
    return TrainingOptions(
        settings.training_seed,
        settings.training_steps,
        settings.stl_period_hours,
        settings.standard,
        tuned,
        on_progress,
    )


def train(
    database: Database, name: str, history: Panel, training: TrainingOptions, clock: Clock
) -> list[ModelVersion]:
    """The new version. That of `auto` holds a hazenet, which becomes a version of its own too."""
    fitted = {name: model_named(name).fit(history, training)}
    if name == AUTO and (hazenet := unnested("hazenet", fitted[name])):
        fitted["hazenet"] = hazenet
    return [_keep(database, *each, history, training, clock) for each in fitted.items()]


def _keep(
    database: Database,
    name: str,
    parameters: Parameters,
    history: Panel,
    training: TrainingOptions,
    clock: Clock,
) -> ModelVersion:
    skill, wins, verdict = _judge(database, name, parameters, history)
    with database.write(lock="models") as connection:
        served = model_versions.served(connection).get(name)
        if served and served.pinned:
            wins, verdict = False, f"{verdict}; version {served.version} is pinned"
        simulated = any(
            each.simulated for each in stations.list_all(connection) if each.id in history.station_ids
        )
        model = ModelVersion(
            name, UNTRAINED, clock(), history.end, training.seed, training.steps, skill, simulated, verdict
        )
        model = model_versions.add(connection, model, pack(parameters))
        if wins:
            model_versions.serve(connection, name, Served(model.version, pinned=False))
    return model


def _judge(
    database: Database, name: str, parameters: Parameters, history: Panel
) -> tuple[float | None, bool, str]:
    """Its skill, whether it should be served, and why."""
    if name not in (*NETWORKS, AUTO):
        return None, True, "a baseline is always renewed"
    challenger, hours = model_named(name).load(parameters), held_out_hours(history)
    skill = validation.skill(challenger, history, hours)
    with database.read() as connection:
        served = model_versions.served(connection).get(name)
        old = next(
            (
                each
                for each in model_versions.list_all(connection)
                if served and (each.name, each.version) == (name, served.version)
            ),
            None,
        )
    incumbent = old and load_version(database, old)
    if not (old and incumbent):
        return skill, True, "there was no version to compare with"
    with database.read() as connection:
        abilities = _abilities(unpack(model_versions.parameters(connection, old)))
    if not abilities or abilities != _abilities(parameters):
        return skill, True, f"version {old.version} had no network, or other inputs or calibrations"
    fair = hours & never_trained_hours(history, old.data_until)
    ours = skill if (fair == hours).all() else validation.skill(challenger, history, fair)
    theirs = validation.skill(incumbent, history, fair)
    if ours is None or theirs is None:
        return skill, True, f"too few hours are new to both it and version {old.version} to compare them"
    return (
        skill,
        ours >= theirs,
        f"skill {ours:.3f} against {theirs:.3f} of version {old.version} on the same hours",
    )


def _abilities(parameters: Parameters) -> dict[str, object]:
    """What a version can do at all. Skill without weather does not show that it has learned to use some."""
    views: dict[str, Callable[[Array], Array]] = {
        "centre": np.isnan,
        "learned": np.asarray,
        "day_family": np.asarray,
        "day_errors": lambda table: np.asarray(np.isnan(table).all()),
    }
    ends = {key: key.rpartition(".")[2] for key in parameters}
    return {end: views[end](parameters[key]).tolist() for key, end in ends.items() if end in views}
