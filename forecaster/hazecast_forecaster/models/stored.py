"""From a fitted model to the file that the store keeps, and from a stored version back to a predictor."""

from importlib import metadata
from itertools import compress

from hazecast.errors import HazecastError
from hazecast.identifiers import printable
from hazecast_forecaster.data.panel import Panel
from hazecast_forecaster.errors import OutdatedModelError, UnusableModelError
from hazecast_forecaster.models.artifact import (
    MANIFEST_ENTRY,
    Artifact,
    FittedModel,
    Manifest,
    Origin,
    TrainingSettings,
    read_entries,
)
from hazecast_forecaster.models.base import Predictor, TrainingOptions
from hazecast_forecaster.models.registry import MODELS
from hazecast_forecaster.models.upgrade import upgrade_format_1
from hazecast_store.db.engine import Connection, Database
from hazecast_store.services import models
from hazecast_store.services.models import VersionFault
from hazecast_store.tables import model_versions
from hazecast_store.tables.model_versions import ModelVersion

_QUOTED_ERROR_CHARS = 200


def make_artifact(name: str, fitted: FittedModel, history: Panel, options: TrainingOptions) -> Artifact:
    """Add to a fitted model the settings and the data that it was trained with."""
    settings = TrainingSettings(
        seed=options.seed,
        steps=options.steps,
        stl_period_hours=options.stl_period_hours,
        standard=options.standard,
    )
    origin = Origin(
        hazecast_version=metadata.version("hazecast"),
        data_from=history.start,
        data_until=history.end,
        station_ids=tuple(compress(history.station_ids, history.is_trusted)),
    )
    manifest = Manifest(model=name, settings=settings, origin=origin, contents=fitted.contents)
    return Artifact(manifest, fitted.arrays)


def open_version(database: Database, version: ModelVersion) -> Artifact:
    """Read a stored version of any format, and check that it fits today's code. This needs no TensorFlow.

    It raises OutdatedModelError if the features differ, and UnusableModelError if the file is damaged.
    """
    with database.read() as connection:
        stored = model_versions.parameters(connection, version)
    return _open_file(version, stored)


def _open_file(version: ModelVersion, stored: bytes) -> Artifact:
    try:
        artifact = _parse(version, stored)
        has_current_features = MODELS[version.name].has_current_features(artifact.fitted)
    except UnusableModelError:
        raise
    except Exception as error:
        # The zip reader, NumPy and pydantic each raise their own errors.
        raise _damaged(error) from error
    if not has_current_features:
        raise OutdatedModelError("it was trained on other features than this release computes")
    return artifact


def load_artifact(artifact: Artifact) -> Predictor:
    """Make an opened version ready to predict, or raise UnusableModelError."""
    try:
        return MODELS[artifact.manifest.model].load(artifact.fitted)
    except Exception as error:
        # NumPy, Keras and LightGBM each raise their own errors.
        raise _damaged(error) from error


def fault_of(connection: Connection, version: ModelVersion) -> VersionFault | None:
    """Open a stored version, and return why it cannot be served. Return None if it can."""
    try:
        _open_file(version, model_versions.parameters(connection, version))
    except OutdatedModelError as error:
        return VersionFault("outdated", str(error))
    except UnusableModelError as error:
        return VersionFault("damaged", str(error))
    return None


def require_usable(database: Database, name: str, version: int) -> None:
    """Raise an error for the user if a version does not exist, or cannot be served."""
    with database.read() as connection:
        record = models.get_version(connection, name, version)
    try:
        open_version(database, record)
    except UnusableModelError as error:
        raise HazecastError(
            f"{name} version {version} cannot be served, because {error}. Choose another, or train a new one."
        ) from error


def _parse(version: ModelVersion, stored: bytes) -> Artifact:
    entries = read_entries(stored)
    if MANIFEST_ENTRY not in entries:
        return upgrade_format_1(version, entries)
    return Artifact.from_entries(entries)


def _damaged(error: Exception) -> UnusableModelError:
    return UnusableModelError(f"its file cannot be read ({printable(repr(error), _QUOTED_ERROR_CHARS)})")
