"""`auto`: hazenet, trees, persistence and climatology, blended and calibrated on held-out weeks."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from hazecast_forecaster.data.arrays import any_valid
from hazecast_forecaster.data.panel import Panel
from hazecast_forecaster.errors import NotEnoughHistoryError
from hazecast_forecaster.features import lags
from hazecast_forecaster.features.encode import FILL_HOURS
from hazecast_forecaster.features.sampler import held_out_hours
from hazecast_forecaster.models.base import (
    Parameters,
    Prediction,
    Predictor,
    TrainingOptions,
    nested,
    unnested,
)
from hazecast_forecaster.models.boosted_trees import fit_trees, load_trees
from hazecast_forecaster.models.climatology import Climatology
from hazecast_forecaster.models.ensemble.fit import calibrate
from hazecast_forecaster.models.ensemble.weights import Blend, Members, memory
from hazecast_forecaster.models.neural.estimator import NeuralModel, at_origin, stored_scaling
from hazecast_forecaster.models.persistence import Persistence
from hazecast_forecaster.postprocess.daily_distribution import DayErrors
from hazecast_forecaster.scoring.validation import answers

# What the members say, and the prediction that says where the blend declines and where it used weather.
Council: TypeAlias = Callable[[Panel], tuple[Members, Prediction]]


@dataclass(frozen=True)
class Auto:
    hazenet: NeuralModel
    fallbacks = ("climatology", "persistence")
    takes_future_weather = True

    def fit(self, history: Panel, training: TrainingOptions) -> Parameters:
        try:
            data = self.hazenet.dataset(history)
        except NotEnoughHistoryError:
            climatology = nested("climatology", Climatology().fit(history, training))
            return climatology | _pack_blends([Blend.assumed(has_network=False)] * 2)
        hours = held_out_hours(history)
        with ThreadPoolExecutor(1) as second_core:
            trees = second_core.submit(fit_trees, data, training)
            parameters = nested("hazenet", self.hazenet.fit_to(data, training)) | nested(
                "trees", trees.result()
            )
        unseen = replace(history, values=np.where(hours[:, None], np.nan, history.values))
        parameters |= nested("climatology", Climatology().fit(unseen, training))
        parameters |= nested("all year", Climatology(by_month=False).fit(unseen, training))
        blends, day_errors = calibrate(self._council(parameters), history, hours, training)
        if day_errors:
            parameters |= {"day_family": np.array(day_errors.family), "day_errors": day_errors.table}
        return parameters | _pack_blends(blends)

    def load(self, parameters: Parameters) -> Predictor:
        council = self._council(parameters)
        without, with_weather = map(Blend, parameters["weights"], parameters["factors"])
        errors = (
            DayErrors(str(parameters["day_family"]), parameters["day_errors"])
            if "day_errors" in parameters
            else None
        )

        def predict(recent: Panel) -> Prediction:
            members, lead = council(recent)
            used = np.broadcast_to(lead.used_weather, members.medians.shape[2])[:, None]
            blend = Blend(*(np.where(used, *pair) for pair in zip(with_weather, without, strict=True)))
            return replace(lead, quantiles=blend.quantiles(members), day_errors=errors)

        return predict

    def _council(self, parameters: Parameters) -> Council:
        persistence, climatology = (
            Persistence().load({}),
            Climatology().load(unnested("climatology", parameters)),
        )
        if not (own := unnested("hazenet", parameters)):
            return lambda recent: _without_network(recent, persistence(recent), climatology(recent))
        hazenet, scaling = self.hazenet.load(own), stored_scaling(own)
        baselines = (persistence, climatology, Climatology().load(unnested("all year", parameters)))
        trees = load_trees(unnested("trees", parameters), scaling)

        def council(recent: Panel) -> tuple[Members, Prediction]:
            lead = hazenet(recent)
            network = np.sqrt(answers(lead))
            features, query = at_origin(recent, scaling, lags.WINDOW_HOURS)
            boosted = np.full(network.shape[:-1], np.nan, np.float32)
            if query.stations.size:
                boosted[query.stations] = trees(features, query)
            others = np.sqrt([boosted, *(answers(baseline(recent))[..., 1] for baseline in baselines)])
            medians = np.stack(
                [network[..., 1], *np.where(np.isnan(others), network[..., 1], others)], axis=-1
            )
            return Members(medians, np.diff(network)), lead

        return council


def _without_network(
    recent: Panel, persistence: Prediction, climatology: Prediction
) -> tuple[Members, Prediction]:
    last, usual = np.sqrt(answers(persistence)), np.sqrt(answers(climatology))
    medians = np.stack([last[..., 1]] * 3 + [usual[..., 1]] * 2, axis=-1)
    widths = np.diff(last) * memory()[..., None] + np.diff(usual) * (1 - memory()[..., None])
    silent = ~any_valid(recent.pollutants[:, -FILL_HOURS - 1 :], 1)
    declined = {f"no value in the last {FILL_HOURS} hours": silent} | climatology.declined
    return Members(medians, widths), Prediction(last, declined)


def _pack_blends(blends: list[Blend]) -> Parameters:
    """Without weather, then with it."""
    return {
        name: np.stack(arrays) for name, arrays in zip(Blend._fields, zip(*blends, strict=True), strict=True)
    }
