"""What a city would otherwise use: LightGBM for PM2.5 alone, with L1 loss, one model for each group of leads.

Its inputs are the station's lags, every station's difference from it, past weather and the calendar,
and with `weather` also the observed weather up to the target. It shares no feature code with Hazecast.
"""

import lightgbm
import numpy as np

from hazecast_forecaster.data.arrays import BoolArray, FloatArray, IntArray, fill_forward, mean_of_valid
from hazecast_forecaster.data.panel import Panel

GROUPS = ((1, 1), (2, 6), (7, 24), (25, 72))
LAGS = np.array([1, 2, 3, 6, 12, 24, 48])
ROWS = 150_000
ROUNDS = 300
PARAMETERS = {
    "objective": "l1", "learning_rate": 0.05, "num_leaves": 63, "min_data_in_leaf": 100,
    "feature_fraction": 0.6, "max_bin": 63, "num_threads": 1, "verbose": -1, "seed": 0,
}  # fmt: skip


class Baseline:
    def __init__(self, panel: Panel, *, weather: bool) -> None:
        self._observed, self._weather = panel.values[..., 0], weather
        speed, radians = panel.values[..., 10], np.radians(panel.values[..., 11])
        derived = [
            speed * np.sin(radians),
            speed * np.cos(radians),
            panel.values[..., 6] - panel.values[..., 7],
        ]
        self._values = fill_forward(
            np.dstack([panel.values[..., [0, 1, 2, 3, 4, 5, 6, 7, 9, 10, 12]], *derived]), 10**6
        )
        self._totals = np.nancumsum(self._values, axis=1, dtype=float)
        self._city = mean_of_valid(self._values, 0)
        self._calendar = np.array(
            [(each.hour, each.month) for each in panel.local_times(panel.start, panel.end)]
        )
        self._boosters: list[lightgbm.Booster] = []

    def fit(self, allowed: BoolArray) -> None:
        """`allowed` says by hour whether it may be a target."""
        generator = np.random.default_rng(0)
        known = np.argwhere(allowed & ~np.isnan(self._observed) & (np.arange(len(allowed)) > 150))
        for first, last in GROUPS:
            station, target = known[generator.permutation(len(known))[:ROWS]].T
            lead = generator.integers(first, last + 1, len(station))
            table, base = self._table(station, target - lead, lead)
            rows = lightgbm.Dataset(
                table, np.nan_to_num(self._observed[station, target] - base), categorical_feature=[0]
            )
            self._boosters.append(lightgbm.train(PARAMETERS, rows, ROUNDS))

    def predict(self, station: IntArray, hour: IntArray) -> FloatArray:
        """[sample, lead], from the given last hours."""
        columns = []
        for (first, last), booster in zip(GROUPS, self._boosters, strict=True):
            for lead in range(first, last + 1):
                table, base = self._table(station, hour, np.full_like(hour, lead))
                columns.append(np.maximum(base + booster.predict(table, num_threads=1), 0))
        return np.stack(columns, axis=1)

    def _table(self, station: IntArray, hour: IntArray, lead: IntArray) -> tuple[FloatArray, FloatArray]:
        """The rows, and what the trees add to: the last value, up to a lead of six hours."""
        now, target = self._values[station, hour], np.minimum(hour + lead, len(self._calendar) - 1)
        own = now[:, :1]
        columns = [
            *(
                station,
                lead,
                self._calendar[target],
                now,
                now - self._values[station, hour - 1],
                self._city[hour],
            ),
            own - self._values[station[:, None], hour[:, None] - LAGS, 0],
            self._values[:, hour, 0].T - own,
            self._city[hour, 0] - self._city[hour - 1, 0],
            (self._totals[station, hour] - self._totals[station, hour - 24]) / 24,
        ]
        if self._weather:
            columns += [
                self._values[station, target, 6:],
                self._city[target, 6:],
                self._values[station, target, 6:] - now[:, 6:],
            ]
            for back in (3, 6, 12, 24, 48):
                columns.append(
                    (self._totals[station, target, 6:] - self._totals[station, target - back, 6:]) / back
                )
        return np.column_stack(columns).astype(np.float32), np.nan_to_num(own[:, 0]) * (lead <= 6)
