"""The training loop of every network."""

import numpy as np

from hazecast.forecast.types import QUANTILE_LEVELS
from hazecast.measurements.quantities import POLLUTANTS
from hazecast_forecaster.data.arrays import mean_of_valid
from hazecast_forecaster.data.panel import Array
from hazecast_forecaster.features.sampler import Query, Samples
from hazecast_forecaster.features.training_set import Dataset
from hazecast_forecaster.models.base import Hypers, Parameters, TrainingOptions
from hazecast_forecaster.models.neural.architecture import Architecture, Tensor
from hazecast_forecaster.models.neural.backend import keras, tf
from hazecast_forecaster.models.neural.keras_model import Graph

VALIDATION_SIZE = 3072
CHECKPOINTS = 8
WEIGHT_DECAY = 0.05


def learn(
    architecture: Architecture, hypers: Hypers, data: Dataset, training: TrainingOptions
) -> tuple[Parameters, float]:
    """The checkpoint that did best on the held-out weeks, and its error there over that of persistence."""
    keras.backend.clear_session()
    keras.utils.set_random_seed(training.seed)
    generator = np.random.default_rng(training.seed)
    graph = Graph(architecture, hypers, data.scaling, architecture.constants(training))

    # Errors count relative to those of persistence, which makes pollutants and leads comparable.
    reference = mean_of_valid(
        _persistence_errors(data, data.train, data.train.draw(generator, VALIDATION_SIZE)), 0
    )
    typical_level = np.nan_to_num(data.scaling.centre[: len(POLLUTANTS), None]) ** 2
    weights = (
        _lead_weights(np.fmax(reference, 0.01 * typical_level + 1e-6))
        * np.array(architecture.emphasis, np.float32)[:, None]
    )
    steps = {name: max(round(training.steps * hyper.length), 1) for name, hyper in hypers.items()}
    step = _training_step(graph, hypers, steps, weights)

    held_out = data.validate.draw(generator, VALIDATION_SIZE)
    held_out_inputs, held_out_targets = graph.inputs(data.features, held_out), data.validate.targets(held_out)
    best_error, best, total = np.inf, graph.weights(), max(steps.values())
    for done in range(1, total + 1):
        query = data.train.draw(generator, architecture.batch_size)
        step(graph.inputs(data.features, query), data.train.targets(query))
        training.on_progress(done / total)
        if (total - done) % max(total // CHECKPOINTS, 50) == 0:
            medians = graph.predict(held_out_inputs)[..., 1]
            error = np.nansum(np.abs(medians - held_out_targets) * weights)
            if np.isfinite(medians).all() and error < best_error:
                best_error, best = error, graph.weights()
    to_beat = np.nansum(_persistence_errors(data, data.validate, held_out) * weights)
    return best, float(best_error / max(float(to_beat), 1e-6))


def _lead_weights(reference: Array) -> Array:
    """Far leads are many and hold little to learn. Unweighted, they would drown out the first hours."""
    emphasis = np.arange(1, reference.shape[1] + 1) ** -0.6
    return np.asarray(emphasis / emphasis.mean() / reference, np.float32)


def _training_step(graph: Graph, hypers: Hypers, steps: dict[str, int], weights: Array) -> Tensor:
    """A branch's learning rate falls to zero over its own number of steps, and stays there."""
    optimizers = {}
    for name, variables in graph.variables.items():
        schedule = keras.optimizers.schedules.CosineDecay(hypers[name].learning_rate, steps[name])
        optimizers[name] = keras.optimizers.AdamW(schedule, weight_decay=WEIGHT_DECAY, global_clipnorm=1.0)
        optimizers[name].build(variables)
    levels = np.array(QUANTILE_LEVELS, np.float32)

    def step(inputs: list[Tensor], targets: Tensor) -> None:
        missing = tf.math.is_nan(targets)
        with tf.GradientTape() as tape:
            error = tf.where(missing, 0.0, targets)[..., None] - graph.model(inputs, training=True)
            pinball = tf.maximum(levels * error, (levels - 1) * error)
            loss = tf.reduce_mean(pinball * tf.where(missing, 0.0, weights)[..., None])
        for name, gradients in tape.gradient(loss, graph.variables).items():
            optimizers[name].apply(gradients, graph.variables[name])

    worth_compiling = graph.architecture.compiled and max(steps.values()) > 1_000
    return tf.function(step, autograph=False, jit_compile=worth_compiling)


def _persistence_errors(data: Dataset, samples: Samples, query: Query) -> Array:
    last = data.scaling.concentrations(
        data.features.grid[query.stations, query.last_hours, : len(POLLUTANTS), 0]
    )
    return np.asarray(np.abs(samples.targets(query) - last[..., None]))
