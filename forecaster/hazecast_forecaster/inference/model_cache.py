"""The served version of each model, loaded and ready."""

import logging

from hazecast_forecaster.models.base import Predictor, unpack
from hazecast_forecaster.models.registry import BASELINE, MODELS
from hazecast_store.db.engine import Database
from hazecast_store.tables import model_versions
from hazecast_store.tables.model_versions import UNTRAINED, ModelVersion

log = logging.getLogger(__name__)


def load_version(database: Database, model: ModelVersion) -> Predictor | None:
    """None if it is damaged, which must not stop the other models."""
    with database.read() as connection:
        packed = model_versions.parameters(connection, model)
    try:
        return MODELS[model.name].load(unpack(packed))
    except Exception as error:  # noqa: BLE001 (NumPy, Keras and LightGBM each raise their own)
        log.error(
            "Cannot load %s version %d (%r). `hazecast train` makes a new one.",
            model.name,
            model.version,
            error,
        )
        return None


class ServedModels:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.predictors: dict[str, Predictor] = {BASELINE: MODELS[BASELINE].load({})}
        self._loaded: dict[str, ModelVersion] = {}
        self._unusable: set[ModelVersion] = set()

    def version(self, name: str) -> int:
        return self._loaded[name].version if name in self._loaded else UNTRAINED

    def skill(self, name: str) -> float | None:
        return self._loaded[name].skill if name in self._loaded else None

    def refresh(self) -> None:
        """Where the served version cannot be loaded, the newest before it that can takes its place."""
        with self._database.read() as connection:
            served, versions = model_versions.served(connection), model_versions.list_all(connection)
        for name in served.keys() & MODELS.keys():
            for model in reversed(versions):
                if model.name != name or model.version > served[name].version or model in self._unusable:
                    continue
                if model == self._loaded.get(name):
                    break
                if predictor := load_version(self._database, model):
                    self.predictors[name], self._loaded[name] = predictor, model
                    break
                self._unusable.add(model)
