"""Trained models. Every version is kept, and none is changed."""

from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from hazecast_store.db.bulk_insert import insert
from hazecast_store.db.schema import model_versions as table
from hazecast_store.db.schema import served_models

# The version of a model that needs no training.
UNTRAINED = 0


@dataclass(frozen=True)
class ModelVersion:
    name: str
    version: int
    trained_at: datetime
    data_until: datetime
    seed: int
    steps: int
    # One minus its error over that of persistence, on held-out weeks and without future weather.
    skill: float | None
    simulated: bool
    # How it compared with the version that was served when it was trained.
    verdict: str | None = None


class Served(NamedTuple):
    version: int
    # An operator chose it, so no retraining replaces it.
    pinned: bool


def add(connection: Connection, model: ModelVersion, parameters: bytes) -> ModelVersion:
    """Gives it the next version number. Call under the "models" lock."""
    newest = connection.scalar(select(func.max(table.c.version)).where(table.c.name == model.name))
    model = replace(model, version=(newest or UNTRAINED) + 1)
    connection.execute(table.insert().values(**asdict(model), parameters=parameters))
    return model


def list_all(connection: Connection) -> list[ModelVersion]:
    columns = (column for column in table.columns if column.name != "parameters")
    query = select(*columns).order_by(table.c.name, table.c.version)
    return [ModelVersion(*row) for row in connection.execute(query)]


def latest(connection: Connection) -> dict[str, ModelVersion]:
    return {model.name: model for model in list_all(connection)}


def parameters(connection: Connection, model: ModelVersion) -> bytes:
    query = select(table.c.parameters).where(table.c.name == model.name, table.c.version == model.version)
    return bytes(connection.execute(query).scalar_one())


def served(connection: Connection) -> dict[str, Served]:
    return {name: Served(*rest) for name, *rest in connection.execute(select(served_models))}


def serve(connection: Connection, name: str, choice: Served) -> None:
    statement = insert(connection, served_models).values(name=name, **choice._asdict())
    connection.execute(statement.on_conflict_do_update(index_elements=["name"], set_=choice._asdict()))
