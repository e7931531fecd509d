"""The protocol of each of the three papers, on our data, with persistence added.

Every network has the product's layers and default settings, and predicts the next hour. One network
is trained on all stations together, and each figure is the mean over the seeds.
Usage: python benchmarks/papers.py BEIJING_FOLDER SHENYANG_FOLDER PLOT_FOLDER
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import paper_plots
from harness import before, beijing_time, imported_panel, print_header, print_row

from hazecast.aqi import STANDARDS
from hazecast.measurements.quantities import POLLUTANTS
from hazecast.times import HOUR
from hazecast_forecaster.data.arrays import FloatArray, fill_forward
from hazecast_forecaster.data.panel import Panel
from hazecast_forecaster.features import stl
from hazecast_forecaster.features.encode import encode
from hazecast_forecaster.features.query import Query
from hazecast_forecaster.features.scaling import Scaling
from hazecast_forecaster.features.table import FeatureTable
from hazecast_forecaster.models.base import TrainingOptions
from hazecast_forecaster.models.neural.architecture import OutputShape
from hazecast_forecaster.models.neural.backend import keras
from hazecast_forecaster.models.registry import NETWORKS

SEEDS = (0, 1)
STEPS, BATCH = 500, 64
STL_PERIOD_HOURS = 230
# Room for the longest window before the first sample.
LEAD_IN_HOURS = stl.window_hours(STL_PERIOD_HOURS)

# It alters the input tables that were made for a query.
ChangeInputs = Callable[[dict[str, FeatureTable], Query], None]


@dataclass
class Study:
    """The last `test_hours` are the test. `series` is what to predict: [station, hour, output]."""

    panel: Panel
    series: FloatArray
    test_hours: int

    def __post_init__(self) -> None:
        self._cut = self.panel.hours - self.test_hours
        self.features = encode(
            self.panel, Scaling.fit(before(self.panel, self.panel.start + self._cut * HOUR))
        )
        self._last = fill_forward(self.series, self.panel.hours)
        usable = ~np.isnan(self.series[:, 1:] + self._last[:, :-1]).any(axis=-1)
        stations, hours = np.nonzero(usable & (np.arange(self.panel.hours - 1) >= LEAD_IN_HOURS - 1))
        self.train, self.test = (
            Query.plain(stations[side], hours[side])
            for side in (hours + 1 < self._cut, hours + 1 >= self._cut)
        )
        self.observed = self.series[self.test.stations, self.test.last_hours + 1]
        self.persistence = self._last[self.test.stations, self.test.last_hours]

    def predict(self, name: str, seed: int, change: ChangeInputs | None = None) -> FloatArray:
        """Train a network on the step from the last value, and return its forecasts of the test hours."""
        keras.utils.set_random_seed(seed)
        architecture = NETWORKS[name].architecture
        constants = architecture.constants(TrainingOptions(seed, STEPS, STL_PERIOD_HOURS))
        train = self.train.take(np.random.default_rng(seed).integers(len(self.train), size=STEPS * BATCH))
        train_tables = architecture.inputs(self.features, train, constants)
        test_tables = architecture.inputs(self.features, self.test, constants)
        if change:
            change(train_tables, train)
            change(test_tables, self.test)
        moves = (
            self.series[train.stations, train.last_hours + 1] - self._last[train.stations, train.last_hours]
        )
        scale = np.abs(moves).mean(axis=0)

        inputs = {label: keras.Input(table.values.shape[1:]) for label, table in train_tables.items()}
        shape = OutputShape(leads=1, outputs_per_lead=len(scale))
        branches = [
            architecture.build_branch(branch, inputs, settings, shape)
            for branch, settings in architecture.defaults.items()
        ]
        model = keras.Model(list(inputs.values()), sum(branches)[:, 0])
        learning_rate = next(iter(architecture.defaults.values())).learning_rate
        rate = keras.optimizers.schedules.CosineDecay(learning_rate, STEPS)
        model.compile(keras.optimizers.Adam(rate), "mae")
        train_arrays = [table.values for table in train_tables.values()]
        model.fit(train_arrays, moves / scale, batch_size=BATCH, shuffle=False, verbose=0)
        predicted_moves = np.asarray(model([table.values for table in test_tables.values()]))
        return np.maximum(self.persistence + predicted_moves * scale, 0)


def print_scores(title: str, observed: FloatArray, runs: dict[str, list[FloatArray]]) -> None:
    print_header(title, "MAE", "RMSE", "MAPE", "R²", "Largest error")
    for label, predictions in runs.items():
        errors = np.abs(np.array(predictions) - observed)
        mape = np.mean(errors[:, observed > 0] / observed[observed > 0])
        rmse = np.sqrt(np.mean(errors**2, axis=1))
        cells = [
            f"{errors.mean():.2f}",
            f"{rmse.mean():.2f}",
            f"{mape:.1%}",
            f"{np.mean(1 - rmse**2 / observed.var()):.3f}",
        ]
        print_row([label, *cells, f"{errors.max(axis=1).mean():.0f}"])


def aqi_of(pollutants: FloatArray) -> FloatArray:
    def index(row: FloatArray) -> float:
        inputs = {
            name: {"1h": Decimal(f"{value:.3f}")}
            for name, value in zip(POLLUTANTS, row, strict=True)
            if value == value
        }
        return (
            STANDARDS["cn-2012"].index(inputs, inputs, daily=False).aqi if len(inputs) == len(row) else np.nan
        )

    return np.apply_along_axis(lambda row: float(index(row)), -1, pollutants)


def rnn_paper(beijing: Panel, plots: Path) -> None:
    """Ten stations; 1,791 hours to train and 100 to test."""
    panel = beijing.window(beijing_time("2015-06-01"), LEAD_IN_HOURS + 1891).of_stations(np.arange(10))
    complete = np.where(np.isnan(panel.pollutants).any(axis=-1, keepdims=True), np.nan, panel.pollutants)
    direct, indirect = Study(panel, aqi_of(complete)[..., None], 100), Study(panel, complete, 100)
    runs = {"persistence": [direct.persistence[:, 0]]}
    runs |= {name: [direct.predict(name, seed)[:, 0] for seed in SEEDS] for name in ("rnn", "cnn", "mlp")}
    runs["rnn, through the pollutants"] = [aqi_of(indirect.predict("rnn", seed)) for seed in SEEDS]
    print_scores("AQI, Beijing", direct.observed[:, 0], runs)
    paper_plots.against_observed(plots / "rnn.png", direct, "AQI", "rnn", runs["rnn"][0])


def stl_paper(beijing: Panel, plots: Path) -> None:
    """1 January to 31 July; 4,882 hours to train and 206 to test; a period of 230 hours."""
    panel = beijing.window(beijing_time("2015-08-01"), LEAD_IN_HOURS + 5088)
    study, names = (
        Study(panel, panel.pollutants[..., :1], 206),
        ("stl-convlstm-gru", "convlstm-gru", "cnn-gru", "gru"),
    )
    runs = {"persistence": [study.persistence[:, 0]]} | {
        name: [study.predict(name, seed)[:, 0] for seed in SEEDS] for name in names
    }
    whole = np.array(
        [stl.decompose(series, STL_PERIOD_HOURS) for series in study.features.hourly.column("value")[..., 0]]
    )

    def decompose_whole_series(tables: dict[str, FeatureTable], query: Query) -> None:
        for part, name in enumerate(stl.PARTS):
            tables[name].column("value")[:, :, 0] = whole[
                query.stations[:, None], part, query.last_hours[:, None] + np.arange(-7, 1)
            ]

    runs["stl-convlstm-gru, whole series decomposed (sees its future)"] = [
        study.predict(names[0], seed, decompose_whole_series)[:, 0] for seed in SEEDS
    ]
    print_scores("PM2.5, Beijing", study.observed[:, 0], runs)
    paper_plots.against_observed(plots / "stl.png", study, "PM2.5, µg/m³", names[0], runs[names[0]][0])
    paper_plots.stl_parts(plots / "stl-parts.png", panel, STL_PERIOD_HOURS)
    robust_loop(panel.of_stations(np.array([0])))


def robust_loop(panel: Panel) -> None:
    """One station, because the robust loop is not linear and has to run for each window."""
    study, hours = Study(panel, panel.pollutants[..., :1], 206), range(LEAD_IN_HOURS - 1, panel.hours)
    series = study.features.hourly.column("value")[0, :, 0]
    parts = {
        hour: stl.decompose(series[hour + 1 - LEAD_IN_HOURS : hour + 1], STL_PERIOD_HOURS, robust=True)[
            :, -8:
        ]
        for hour in hours
    }

    def decompose_robustly(tables: dict[str, FeatureTable], query: Query) -> None:
        for part, name in enumerate(stl.PARTS):
            tables[name].column("value")[:, :, 0] = [parts[hour][part] for hour in query.last_hours]

    runs = {
        "persistence": [study.persistence[:, 0]],
        "without the robust loop": [study.predict("stl-convlstm-gru", seed)[:, 0] for seed in SEEDS],
        "with it": [study.predict("stl-convlstm-gru", seed, decompose_robustly)[:, 0] for seed in SEEDS],
    }
    print_scores(f"PM2.5, {panel.station_ids[0]}", study.observed[:, 0], runs)


def liaoning_paper(city: str, panel: Panel, pollutants: int, plots: Path) -> None:
    """We do not know its split. Ours tests on the last fifth of the hours."""
    study = Study(panel, panel.pollutants[..., :pollutants], panel.hours // 5)
    runs = {"persistence": [study.persistence]}
    runs |= {
        name: [study.predict(name, seed) for seed in SEEDS]
        for name in ("cnn-bilstm-attention", "lstm", "cnn")
    }
    for index, name in enumerate(("PM2.5", "PM10")[:pollutants]):
        print_scores(
            f"{name}, {city}",
            study.observed[:, index],
            {label: [each[:, index] for each in own] for label, own in runs.items()},
        )
    paper_plots.against_observed(
        plots / f"{city.lower()}.png",
        study,
        "PM2.5, µg/m³",
        "cnn-bilstm-attention",
        runs["cnn-bilstm-attention"][0][:, 0],
    )


def main(beijing_folder: str, shenyang_folder: str, plot_folder: str) -> None:
    plots = Path(plot_folder)
    plots.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch:
        beijing = imported_panel(Path(beijing_folder), Path(scratch, "beijing"))
        shenyang = imported_panel(Path(shenyang_folder), Path(scratch, "shenyang"))
    paper_plots.correlations(plots / "correlations.png", {"Beijing": beijing, "Shenyang": shenyang})
    rnn_paper(beijing, plots)
    stl_paper(beijing, plots)
    liaoning_paper("Beijing", beijing, 2, plots)
    liaoning_paper("Shenyang", shenyang, 1, plots)


if __name__ == "__main__":
    main(*sys.argv[1:])
