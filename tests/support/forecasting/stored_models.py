"""Ways to put versions of a model into a test's database."""

import json

import numpy as np

from hazecast.settings.loader import load_settings
from hazecast_forecaster.inference.issue_forecasts import Issuer
from hazecast_forecaster.models.artifact import MANIFEST_ENTRY, Artifact, Manifest, read_entries
from hazecast_store.tables import model_versions
from hazecast_store.tables.model_versions import ModelVersion, Served
from tests.support.data import at

NOON = at("2026-06-10T12:00")


def version_record(name, trained_at=NOON):
    """Make the record of a model's version that is not stored yet."""
    return ModelVersion(
        name=name,
        version=0,
        trained_at=trained_at,
        data_until=NOON,
        seed=3,
        steps=10,
        skill=0.2,
        simulated=False,
    )


def serve_file(database, name, stored, *, trained_at=NOON, pinned=False):
    """Store a file as the next version of a model, serve it, and return its record."""
    with database.write() as connection:
        record = model_versions.add(connection, version_record(name, trained_at), stored)
        model_versions.serve(connection, name, Served(record.version, pinned))
    return record


def newest_file(database, name):
    """Return the stored file of a model's newest version."""
    with database.read() as connection:
        return model_versions.parameters(connection, model_versions.latest(connection)[name])


def with_other_features(stored):
    """Return a model's file as a release would have written it whose inputs were in another order."""
    entries = read_entries(stored)
    manifest = json.loads(entries.pop(MANIFEST_ENTRY).tobytes())
    features = manifest["contents"]["features"]
    features["inputs"] = np.roll(features["inputs"], 1).tolist()
    return Artifact(Manifest.model_validate(manifest), entries).to_bytes()


def issued_versions(database, now):
    """Start a forecaster at `now`, and return the version of each model that it issues."""
    return {run.model: run.version for run in Issuer(database, load_settings(), lambda: now).issue_due()}
