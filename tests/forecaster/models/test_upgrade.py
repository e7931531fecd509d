"""Models that were stored without a manifest open, and forecast what they did. See format_1/README.md."""

from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest

from hazecast.measurements.quantities import POLLUTANTS
from hazecast_forecaster.data.panel import Panel
from hazecast_forecaster.features import summary
from hazecast_forecaster.features.inputs import INPUTS
from hazecast_forecaster.models import tree_rows
from hazecast_forecaster.models.artifact import FORMAT
from hazecast_forecaster.models.stored import fault_of, load_artifact, open_version
from tests.support.data import BEIJING
from tests.support.forecasting.stored_models import NOON, newest_file, serve_file

FOLDER = Path(__file__).parent / "format_1"
EXPECTED_LEADS = np.array([1, 3, 12, 48, 97])
FILES = sorted({path.stem for path in FOLDER.glob("*.npz")} - {"recent", "expected"})


@pytest.fixture
def recent():
    with np.load(FOLDER / "recent.npz") as stored:
        return Panel(
            station_ids=tuple(stored["station_ids"].tolist()),
            start=datetime.fromisoformat(str(stored["start"])).astimezone(UTC),
            zone=BEIJING,
            values=stored["values"],
            coordinates=stored["coordinates"],
            future=stored["future"],
        )


def serve(database, file):
    name = file.removesuffix("-without-network")
    return serve_file(database, name, (FOLDER / f"{file}.npz").read_bytes())


def test_there_is_a_file_for_every_kind_that_format_1_had():
    assert len(FILES) == 13


@pytest.mark.parametrize("file", FILES)
def test_a_model_forecasts_what_it_did_when_it_was_stored(database, recent, file):
    predictor = load_artifact(open_version(database, serve(database, file)))
    with np.load(FOLDER / "expected.npz") as expected:
        quantiles = predictor(recent).quantiles[:, :, EXPECTED_LEADS - 1]
        np.testing.assert_allclose(quantiles, expected[file], rtol=1e-4, atol=1e-4)


def test_the_manifest_is_made_from_the_record_and_the_arrays_and_the_file_stays(database):
    manifest = open_version(database, serve(database, "auto")).manifest
    assert (manifest.format, manifest.model) == (FORMAT, "auto")
    assert (manifest.settings.seed, manifest.origin.data_until) == (3, NOON)
    assert manifest.origin.hazecast_version is None
    assert list(manifest.contents.members) == ["hazenet", "trees", "climatology", "all year"]
    assert manifest.contents.members["hazenet"].hyperparameters["whole"].units == 2
    abilities = manifest.contents.abilities
    # The made-up city has no rain gauge.
    assert set(INPUTS) - set(abilities.inputs) == {"rain"}
    assert abilities.pollutants == POLLUTANTS
    assert (abilities.daily_family, abilities.has_daily_ranges) == ("cn", False)
    assert newest_file(database, "auto") == (FOLDER / "auto.npz").read_bytes()


def is_outdated(database, record):
    with database.read() as connection:
        fault = fault_of(connection, record)
    return fault is not None and fault.state == "outdated"


def test_two_swapped_features_outdate_just_the_models_that_read_them(database, monkeypatch):
    records = [serve(database, file) for file in ("auto", "hazenet", "rnn", "auto-without-network")]
    first, second, *rest = summary._WEATHER_LAGS
    monkeypatch.setattr(summary, "_WEATHER_LAGS", (second, first, *rest))
    assert [is_outdated(database, record) for record in records] == [True, True, False, False]


def test_a_feature_of_the_trees_alone_outdates_auto(database, monkeypatch):
    records = [serve(database, file) for file in ("auto", "hazenet")]
    monkeypatch.setattr(tree_rows, "_WEATHER_MEAN_HOURS", (6, 24))
    assert [is_outdated(database, record) for record in records] == [True, False]
