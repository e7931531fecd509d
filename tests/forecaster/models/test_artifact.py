import io
from dataclasses import replace
from importlib import metadata

import numpy as np
import pytest

from hazecast.measurements.quantities import POLLUTANTS
from hazecast_forecaster.errors import OutdatedModelError, UnusableModelError
from hazecast_forecaster.models.artifact import FORMAT
from hazecast_forecaster.models.base import TrainingOptions
from hazecast_forecaster.models.climatology import Climatology
from hazecast_forecaster.models.stored import fault_of, make_artifact, open_version
from tests.support.forecasting.panels import pm25_panel
from tests.support.forecasting.stored_models import serve_file

HISTORY = pm25_panel(np.arange(8 * 24))


@pytest.fixture
def artifact():
    options = TrainingOptions(seed=7, steps=30, standard="us-2024")
    return make_artifact("climatology", Climatology().fit(HISTORY, options), HISTORY, options)


def test_a_stored_model_says_what_it_is_and_where_it_came_from(database, artifact):
    opened = open_version(database, serve_file(database, "climatology", artifact.to_bytes()))
    manifest = opened.manifest
    assert (manifest.format, manifest.model) == (FORMAT, "climatology")
    assert manifest.contents.features == {"inputs": POLLUTANTS}
    assert manifest.settings.model_dump() == {
        "seed": 7,
        "steps": 30,
        "stl_period_hours": 24,
        "standard": "us-2024",
    }
    assert manifest.origin.model_dump() == {
        "hazecast_version": metadata.version("hazecast"),
        "data_from": HISTORY.start,
        "data_until": HISTORY.end,
        "station_ids": ("station-0",),
    }
    np.testing.assert_array_equal(opened.arrays["table"], artifact.arrays["table"])


def test_a_model_from_a_later_release_is_outdated_and_not_guessed_at(database, artifact):
    later = replace(artifact, manifest=artifact.manifest.model_copy(update={"format": FORMAT + 1}))
    with pytest.raises(OutdatedModelError, match=f"it has format {FORMAT + 1}"):
        open_version(database, serve_file(database, "climatology", later.to_bytes()))


def test_a_damaged_file_is_not_taken_for_an_outdated_one(database, artifact):
    record = serve_file(database, "climatology", artifact.to_bytes()[:-40])
    with pytest.raises(UnusableModelError, match="cannot be read"):
        open_version(database, record)
    with database.read() as connection:
        assert fault_of(connection, record).state == "damaged"


def test_pickles_are_neither_written_nor_read(database, artifact):
    objects = np.array([{"a": 1}], object)
    with pytest.raises(ValueError, match="allow_pickle"):
        replace(artifact, arrays={"table": objects}).to_bytes()
    buffer = io.BytesIO()
    np.savez(buffer, table=objects)
    with pytest.raises(UnusableModelError, match="allow_pickle"):
        open_version(database, serve_file(database, "climatology", buffer.getvalue()))
