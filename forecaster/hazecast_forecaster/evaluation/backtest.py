"""Train once on what precedes the first origin, then forecast from each origin as the service would."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import TypeAlias

import numpy as np

from hazecast.aqi import StandardChoice
from hazecast.forecast.score_sums import LEAD_GROUPS, ScoreSums
from hazecast.forecast.types import OUTLOOK_HOURS
from hazecast.measurements.quantities import POLLUTANTS
from hazecast.times import HOUR, local_text
from hazecast_forecaster.data.panel import CONTEXT_HOURS, Array, Panel
from hazecast_forecaster.errors import NotEnoughHistoryError
from hazecast_forecaster.evaluation.verification import SCORED_AFTER
from hazecast_forecaster.inference.fallbacks import HourlyForecast
from hazecast_forecaster.inference.predict import ForecastResult, make_forecast
from hazecast_forecaster.models.base import Predictor, TrainingOptions, pack, unpack
from hazecast_forecaster.models.registry import AUTO, BASELINE, model_named
from hazecast_forecaster.postprocess.adaptive_intervals import Adaptation
from hazecast_forecaster.scoring.metrics import Scorer

CSV_HEADER = ("station", "origin", "lead", "quantity", "q10", "q50", "q90")

# Panel.future for an origin.
FutureWeather: TypeAlias = Callable[[datetime], Array | None]


def fit_predictors(name: str, history: Panel, training: TrainingOptions) -> dict[str, Predictor]:
    """The model and the baselines that it falls back on, each packed and unpacked as a served one is."""

    def fit(name: str) -> Predictor:
        return model_named(name).load(unpack(pack(model_named(name).fit(history, training))))

    predictors = {name: fit(name)}
    for baseline in {BASELINE, "climatology"} - {name}:
        with suppress(NotEnoughHistoryError):
            predictors[baseline] = fit(baseline)
    return predictors


def replay(
    name: str,
    predictors: dict[str, Predictor],
    panel: Panel,
    origins: Sequence[datetime],
    standard: StandardChoice,
    future_weather: FutureWeather | None = None,
) -> Iterator[tuple[datetime, ForecastResult, ScoreSums]]:
    observer, adaptation = Scorer(panel), Adaptation()
    # For each group of leads, the runs whose errors the bands may not know of yet.
    unseen: list[deque[tuple[datetime, ScoreSums]]] = [deque() for _ in LEAD_GROUPS]
    for origin in origins:
        for group, runs in zip(LEAD_GROUPS, unseen, strict=True):
            while runs and runs[0][0] + group.last * HOUR + SCORED_AFTER <= origin:
                adaptation.add(*runs.popleft(), group)
        recent = replace(
            panel.window(origin, CONTEXT_HOURS), future=future_weather(origin) if future_weather else None
        )
        product = make_forecast(
            name, predictors, recent, standard, adaptation.factors(origin) if name == AUTO else None
        )
        tally = observer.score(
            origin, product.hourly.quantiles, product.hourly.made_by, product.station_days, product.city_days
        )
        for runs in unseen:
            runs.append((origin, tally))
        yield origin, product, tally


def csv_rows(panel: Panel, origin: datetime, result: HourlyForecast) -> Iterator[tuple[object, ...]]:
    stamp = local_text(origin, panel.zone)
    for station, pollutant in np.argwhere(result.made_by):
        rows = result.quantiles[station, pollutant, :OUTLOOK_HOURS].astype(float).round(3).tolist()
        for lead, quantiles in enumerate(rows, 1):
            yield panel.station_ids[station], stamp, lead, POLLUTANTS[pollutant], *quantiles
