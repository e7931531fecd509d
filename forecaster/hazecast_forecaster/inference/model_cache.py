"""The served version of each model, loaded and ready to predict."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from hazecast.settings.definitions import Settings
from hazecast.times import Clock
from hazecast_forecaster.errors import UnusableModelError
from hazecast_forecaster.models.base import Predictor
from hazecast_forecaster.models.persistence import predict_persistence
from hazecast_forecaster.models.registry import BASELINE, MODELS
from hazecast_forecaster.models.stored import load_artifact, open_version
from hazecast_store.db.engine import Database
from hazecast_store.services import models
from hazecast_store.tables.model_versions import UNTRAINED, ModelVersion

log = logging.getLogger(__name__)


class _LoadedVersion(NamedTuple):
    record: ModelVersion
    predictor: Predictor


class ServedModels:
    """The models that the forecaster issues. Each version is loaded once, and kept while it is served."""

    def __init__(self, database: Database, settings: Settings, clock: Clock) -> None:
        self._database = database
        self._settings = settings
        self._clock = clock
        self._loaded: dict[str, _LoadedVersion] = {}
        self._unusable: set[ModelVersion] = set()

    @property
    def predictors(self) -> dict[str, Predictor]:
        """The predictors by model. Persistence is always among them."""
        trained = {name: loaded.predictor for name, loaded in self._loaded.items()}
        return {BASELINE: predict_persistence, **trained}

    def version(self, name: str) -> int:
        """Return the loaded version of a model, or UNTRAINED."""
        return self._loaded[name].record.version if name in self._loaded else UNTRAINED

    def skill(self, name: str) -> float | None:
        """Return the skill of a model's loaded version, if it was measured."""
        return self._loaded[name].record.skill if name in self._loaded else None

    def refresh(self) -> None:
        """Follow the store: load the versions that are newly served, and drop the models that are retired."""
        with self._database.read() as connection:
            candidates = models.versions_to_issue(connection, self._settings, self._clock())
        loaded = {}
        for name, versions in candidates.items():
            if name in MODELS and (usable := self._first_usable(versions)):
                loaded[name] = usable
        self._loaded = loaded

    def _first_usable(self, versions: Sequence[ModelVersion]) -> _LoadedVersion | None:
        """Return the first version that can be loaded. One that cannot must not stop the other models."""
        for record in versions:
            current = self._loaded.get(record.name)
            if current and current.record == record:
                return current
            if record in self._unusable:
                continue
            try:
                return _LoadedVersion(record, load_artifact(open_version(self._database, record)))
            except UnusableModelError as error:
                self._unusable.add(record)
                log.error(
                    "Cannot load %s version %d, because %s. `hazecast train` makes a new one.",
                    record.name,
                    record.version,
                    error,
                )
        return None
