"""The members of `auto`, and what they say from one origin.

Everything here is in square roots of concentrations, between which the members are blended.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol, Self

import numpy as np

from hazecast.measurements.quantities import POLLUTANTS
from hazecast_forecaster.data.arrays import FloatArray, IntArray, any_valid
from hazecast_forecaster.data.panel import LEADS, Panel
from hazecast_forecaster.features import lags
from hazecast_forecaster.features.encode import FILL_HOURS
from hazecast_forecaster.features.query import encode_at_origin
from hazecast_forecaster.models.artifact import FittedModel
from hazecast_forecaster.models.base import MEDIAN, Prediction
from hazecast_forecaster.models.boosted_trees import Trees
from hazecast_forecaster.models.climatology import Climatology
from hazecast_forecaster.models.neural.estimator import NO_RECENT_VALUE, NeuralModel, stored_scaling
from hazecast_forecaster.models.persistence import predict_persistence

HAZENET = "hazenet"
TREES = "trees"
PERSISTENCE = "persistence"
CLIMATOLOGY = "climatology"
ALL_YEAR_CLIMATOLOGY = "all year"
# This is the order of the members in the weights of a blend.
MEMBERS = (HAZENET, TREES, PERSISTENCE, CLIMATOLOGY, ALL_YEAR_CLIMATOLOGY)

# How long the last value is assumed to matter. Traffic and sunlight change two of the gases within hours.
_USUAL_FADING_HOURS = 30
_FADING_HOURS = {"no2": 12, "o3": 8}
# [pollutant, lead]: the share of the last value that is assumed to remain.
LAST_VALUE_SHARE = np.array(
    [np.exp(-(LEADS - 1) / _FADING_HOURS.get(name, _USUAL_FADING_HOURS)) for name in POLLUTANTS]
)


class MemberForecasts(NamedTuple):
    """The medians of all members, and the band of the leading one. An axis of origins may come first."""

    # [station, pollutant, lead, member]. A member that has no answer repeats another's.
    medians: FloatArray
    # [station, pollutant, lead, below and above]: how far q10 and q90 lie from the median.
    widths: FloatArray

    @classmethod
    def stack(cls, by_origin: Sequence[Self]) -> Self:
        """Combine the forecasts from several origins, which become the first axis."""
        return cls(
            medians=np.stack([forecasts.medians for forecasts in by_origin]),
            widths=np.stack([forecasts.widths for forecasts in by_origin]),
        )

    def of_stations(self, indices: IntArray) -> Self:
        """Return the forecasts from one origin for the stations at the given positions."""
        return type(self)(medians=self.medians[indices], widths=self.widths[indices])


class EnsembleAnswer(NamedTuple):
    """What the members of `auto` say from one origin."""

    members: MemberForecasts
    # That of the leading member. The blend declines where it declines, and uses weather where it does.
    leading: Prediction


class EnsembleMembers(Protocol):
    """The loaded members of one version of `auto`."""

    def ask(self, recent: Panel) -> EnsembleAnswer:
        """Return what each member says from the end of `recent`."""


def load_members(fitted: FittedModel, hazenet: NeuralModel) -> EnsembleMembers:
    """Load the members that a version has. One that was trained on a short history has no network."""
    if fitted.has_member(HAZENET):
        return _WithNetwork(fitted, hazenet)
    return _BaselinesOnly(fitted)


class _WithNetwork:
    """All the members. The network leads, and stands in for any other that has no answer."""

    def __init__(self, fitted: FittedModel, hazenet: NeuralModel) -> None:
        self._network = hazenet.load(fitted.member(HAZENET))
        self._scaling = stored_scaling(fitted.member(HAZENET))
        self._trees = Trees(fitted.member(TREES), self._scaling) if fitted.has_member(TREES) else None
        self._baselines = {
            PERSISTENCE: predict_persistence,
            CLIMATOLOGY: Climatology().load(fitted.member(CLIMATOLOGY)),
            ALL_YEAR_CLIMATOLOGY: Climatology().load(fitted.member(ALL_YEAR_CLIMATOLOGY)),
        }

    def ask(self, recent: Panel) -> EnsembleAnswer:
        leading = self._network(recent)
        network = _roots(leading)
        medians = {HAZENET: network[..., MEDIAN], TREES: self._tree_roots(recent)}
        for name, predict in self._baselines.items():
            medians[name] = _roots(predict(recent))[..., MEDIAN]
        stacked = _stack_members(medians)
        filled = np.where(np.isnan(stacked), medians[HAZENET][..., None], stacked)
        return EnsembleAnswer(MemberForecasts(filled, widths=np.diff(network)), leading)

    def _tree_roots(self, recent: Panel) -> FloatArray:
        medians = np.full((len(recent.station_ids), len(POLLUTANTS), len(LEADS)), np.nan, np.float32)
        features, query = encode_at_origin(recent, self._scaling, lags.WINDOW_HOURS)
        if self._trees is not None and len(query) > 0:
            medians[query.stations] = self._trees.medians(features, query)
        return np.sqrt(medians)


class _BaselinesOnly:
    """Persistence and climatology, which also stand in for the members that there was no history for."""

    def __init__(self, fitted: FittedModel) -> None:
        self._climatology = Climatology().load(fitted.member(CLIMATOLOGY))

    def ask(self, recent: Panel) -> EnsembleAnswer:
        persistence = predict_persistence(recent)
        climatology = self._climatology(recent)
        last = _roots(persistence)
        usual = _roots(climatology)
        medians = dict.fromkeys((HAZENET, TREES, PERSISTENCE), last[..., MEDIAN])
        medians |= dict.fromkeys((CLIMATOLOGY, ALL_YEAR_CLIMATOLOGY), usual[..., MEDIAN])
        share = LAST_VALUE_SHARE[..., None]
        widths = np.diff(last) * share + np.diff(usual) * (1 - share)

        is_silent = ~any_valid(recent.pollutants[:, -(FILL_HOURS + 1) :], 1)
        declined = {NO_RECENT_VALUE: is_silent} | climatology.declined
        leading = Prediction(persistence.quantiles, declined)
        return EnsembleAnswer(MemberForecasts(_stack_members(medians), widths), leading)


def _roots(prediction: Prediction) -> FloatArray:
    return np.sqrt(prediction.answered_quantiles())


def _stack_members(medians: Mapping[str, FloatArray]) -> FloatArray:
    return np.stack([medians[name] for name in MEMBERS], axis=-1)
