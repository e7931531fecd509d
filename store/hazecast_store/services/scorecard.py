"""The scorecard: how the forecasts that were really issued compared with what was then observed."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from hazecast.forecast.score_sums import ScoreSums
from hazecast.forecast.scores import Scores, scores_of
from hazecast_store.services.areas import Area
from hazecast_store.services.context import StoreView
from hazecast_store.services.issued_forecasts import check_model
from hazecast_store.tables import forecast_scores


@dataclass(frozen=True)
class ModelRecord:
    """One model's scores, and the number of runs that they rest on."""

    runs: int
    scores: Scores


@dataclass(frozen=True)
class AreaScorecard:
    """The scores of the runs whose origin is `since` or later."""

    area: Area
    since: datetime
    by_model: dict[str, ModelRecord]


def of_area(view: StoreView, area: Area, *, since: datetime, model: str | None = None) -> AreaScorecard:
    """Add up the verified runs of one model, or of each. Runs are verified for the city, the only area."""
    check_model(model)
    sums_by_model: dict[str, list[ScoreSums]] = defaultdict(list)
    for run in forecast_scores.since(view.connection, since, model):
        sums_by_model[run.model].append(run.sums)
    by_model = {
        name: ModelRecord(runs=len(sums), scores=scores_of(ScoreSums.total(sums)))
        for name, sums in sums_by_model.items()
    }
    return AreaScorecard(area, since, by_model)
