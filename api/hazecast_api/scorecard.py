"""The verified skill of the forecasts that were issued."""

from collections import Counter, defaultdict
from datetime import datetime

from hazecast.forecast.score_sums import ScoreSums
from hazecast.forecast.scores import scores_of
from hazecast_api.context import Context
from hazecast_api.schemas.forecasts import ModelScores, Scorecard
from hazecast_store.services import stations
from hazecast_store.tables import forecast_scores


def scorecard(context: Context, since: datetime, model: str | None) -> Scorecard:
    totals: dict[str, ScoreSums] = defaultdict(ScoreSums)
    runs: Counter[str] = Counter()
    for run in forecast_scores.since(context.connection, since, model):
        totals[run.model] += run.sums
        runs[run.model] += 1
    return Scorecard(
        since=context.local(since),
        models={
            name: ModelScores(runs=runs[name], **dict(scores_of(tally))) for name, tally in totals.items()
        },
        **context.labels(any(station.simulated for station in stations.list_all(context.connection))),
    )
