"""Train once on what precedes the first origin, then forecast from each origin as the service would."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime

import numpy as np

from hazecast.forecasts import HORIZON_HOURS
from hazecast.quantities import POLLUTANTS, Pollutant
from hazecast.scores import LEAD_BANDS, Score
from hazecast.times import HOUR, local_text
from hazecast_forecaster.cascade import Outlook, forecast
from hazecast_forecaster.contract import (
    CONTEXT_HOURS,
    NotEnoughHistoryError,
    Predictor,
    Training,
    pack,
    unpack,
)
from hazecast_forecaster.models import BASELINE, MODELS, model_named
from hazecast_forecaster.panel import Panel

CSV_HEADER = ("station", "origin", "lead", "quantity", "q10", "q50", "q90")


class Backtest:
    def __init__(self, name: str, history: Panel, training: Training) -> None:
        self._name = name
        self._predictors: dict[str, Predictor] = {}
        self._fit(name, history, training)
        for baseline in {BASELINE, "climatology"} - {name}:
            with suppress(NotEnoughHistoryError):
                self._fit(baseline, history, training)
        # Pairs scored, errors, errors of persistence and pairs inside the band, each by pollutant and lead.
        self._sums = np.zeros((4, len(POLLUTANTS), HORIZON_HOURS))
        # How many series each model really made.
        self.made_by: Counter[str] = Counter()

    def _fit(self, name: str, history: Panel, training: Training) -> None:
        parameters = model_named(name).fit(history, training).parameters
        self._predictors[name] = MODELS[name].load(unpack(pack(parameters)))  # score what would be served

    def run(self, panel: Panel, origins: Sequence[datetime]) -> Iterator[tuple[datetime, Outlook]]:
        for origin in origins:
            recent = panel.window(origin, CONTEXT_HOURS)
            outlook = forecast(self._name, self._predictors, recent)
            baseline = outlook if self._name == BASELINE else forecast(BASELINE, self._predictors, recent)
            self._add(outlook, baseline, panel.window(origin + HORIZON_HOURS * HOUR, HORIZON_HOURS))
            yield origin, outlook

    def _add(self, outlook: Outlook, baseline: Outlook, future: Panel) -> None:
        observed = future.pollutants.transpose(0, 2, 1)
        low, median, high = np.moveaxis(outlook.quantiles, -1, 0)
        error, baseline_error = np.abs(median - observed), np.abs(baseline.quantiles[..., 1] - observed)
        scored = ~np.isnan(error + baseline_error)
        terms = np.stack([scored, error, baseline_error, (low <= observed) & (observed <= high)])
        self._sums += np.where(scored, terms, 0).sum(axis=1)
        self.made_by.update(filter(None, outlook.made_by.flat))

    def scores(self) -> dict[Pollutant, dict[str, Score]]:
        scores: dict[Pollutant, dict[str, Score]] = {}
        for index, pollutant in enumerate(POLLUTANTS):
            for band, (first, last) in LEAD_BANDS.items():
                count, *sums = self._sums[:, index, first - 1 : last].sum(axis=1).tolist()
                if count:
                    scores.setdefault(pollutant, {})[band] = Score(
                        int(count), *(each / count for each in sums)
                    )
        return scores


def csv_rows(panel: Panel, origin: datetime, outlook: Outlook) -> Iterator[tuple[object, ...]]:
    stamp = local_text(origin, panel.zone)
    for station, pollutant in np.argwhere(outlook.made_by):
        for lead, quantiles in enumerate(
            outlook.quantiles[station, pollutant].astype(float).round(3).tolist(), 1
        ):
            yield panel.station_ids[station], stamp, lead, POLLUTANTS[pollutant], *quantiles
