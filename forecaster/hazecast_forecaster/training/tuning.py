"""Bayesian optimisation of a network's five settings, on the held-out weeks."""

import time
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.stats import norm
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern, WhiteKernel

from hazecast_forecaster.data.panel import Array, Panel
from hazecast_forecaster.models.base import Hyperparameters, Hypers, TrainingOptions
from hazecast_forecaster.models.neural.architecture import Architecture
from hazecast_forecaster.models.neural.estimator import NeuralModel
from hazecast_store.db.engine import Database
from hazecast_store.tables import tuning_trials
from hazecast_store.tables.tuning_trials import Trial

# Each setting runs from its default divided by this to its default times this, on a logarithmic scale.
REACH = np.array(Hyperparameters(filters=2, units=2, learning_rate=4, dropout=4, length=2))
RANDOM_TRIALS = 3
CANDIDATES = 2_000


class _OutOfTimeError(Exception):
    pass


def tune(
    database: Database, network: NeuralModel, history: Panel, training: TrainingOptions, budget_s: float
) -> Iterator[Trial]:
    """Stores and yields each trial. It goes on from the stored ones of the same study."""
    deadline_s = time.monotonic() + budget_s
    architecture, data = network.architecture, network.dataset(history)
    study = repr((history.values.shape, training.steps, training.seed, training.stl_period_hours))
    with database.read() as connection:
        stored = tuning_trials.newest_studies(connection, history.end).get(architecture.name, [])
    done = [trial for trial in stored if (trial.study, trial.data_until) == (study, history.end)]

    from hazecast_forecaster.models.neural.train_loop import learn

    def on_progress(share: float) -> None:
        training.on_progress(share)
        if time.monotonic() > deadline_s:
            raise _OutOfTimeError

    while time.monotonic() < deadline_s:
        hypers = propose(architecture, done)
        try:
            _, error = learn(architecture, hypers, data, replace(training, on_progress=on_progress))
        except _OutOfTimeError:
            return
        settings = {branch: hyper._asdict() for branch, hyper in hypers.items()}
        done.append(Trial(architecture.name, study, history.end, settings, min(error, 10.0)))
        with database.write() as connection:
            tuning_trials.add(connection, done[-1])
        yield done[-1]


def propose(architecture: Architecture, done: Sequence[Trial]) -> Hypers:
    """The defaults first, so that a search cannot make things worse. Then one branch at a time."""
    if not done:
        return architecture.defaults
    defaults = np.array(list(architecture.defaults.values()))
    tried = np.array(
        [[Hyperparameters.of(**trial.settings[branch]) for branch in architecture.defaults] for trial in done]
    )
    points, errors = np.log(tried / defaults) / np.log(REACH), np.array([trial.error for trial in done])
    free = [index for index, name in enumerate(Hyperparameters._fields) if name not in architecture.unused]
    candidates = np.repeat(points[errors.argmin()][None], CANDIDATES, axis=0)
    generator = np.random.default_rng(len(done))
    candidates[:, (len(done) - 1) % len(defaults), free] = generator.uniform(-1, 1, (CANDIDATES, len(free)))
    best = _expected_improvement(points, errors, candidates).argmax() if len(done) > RANDOM_TRIALS else 0
    chosen = (defaults * REACH ** candidates[best]).tolist()
    return {
        branch: Hyperparameters.of(*each) for branch, each in zip(architecture.defaults, chosen, strict=True)
    }


def _expected_improvement(points: Array, errors: Array, candidates: Array) -> Array:
    kernel = Matern(1.5, (0.5, 10), nu=2.5) + WhiteKernel(0.05, (1e-3, 0.5))
    with warnings.catch_warnings(
        action="ignore", category=ConvergenceWarning
    ):  # a bound is reached with few trials
        process = GaussianProcessRegressor(kernel, normalize_y=True).fit(
            points.reshape(len(points), -1), errors
        )
    mean, spread = process.predict(candidates.reshape(len(candidates), -1), return_std=True)
    score = (errors.min() - mean) / np.maximum(spread, 1e-12)
    return np.asarray(spread * (score * norm.cdf(score) + norm.pdf(score)))
