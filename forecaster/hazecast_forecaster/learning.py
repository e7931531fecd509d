"""The training loop of every network."""

import numpy as np

from hazecast.forecasts import QUANTILE_LEVELS
from hazecast.quantities import POLLUTANTS
from hazecast_forecaster.backend import keras, tf
from hazecast_forecaster.contract import Parameters, Training
from hazecast_forecaster.features import INPUTS, Features, Scaling
from hazecast_forecaster.graph import Graph
from hazecast_forecaster.models.architecture import Architecture, Tensor
from hazecast_forecaster.panel import Array, mean_of_valid
from hazecast_forecaster.samples import Batch, Samples

BATCH_SIZE = 128
VALIDATION_SIZE = 4096
CHECKPOINTS = 12
WEIGHT_DECAY = 0.05
# In this share of samples half the inputs are hidden, as at a station that lacks those sensors.
THINNED_SHARE = 0.1


def learn(
    architecture: Architecture,
    scaling: Scaling,
    features: Features,
    train: Samples,
    validate: Samples,
    training: Training,
) -> tuple[Parameters, float]:
    """The parameters of the checkpoint that did best on held-out weeks, and its skill there."""
    keras.backend.clear_session()
    keras.utils.set_random_seed(training.seed)
    generator = np.random.default_rng(training.seed)
    constants = architecture.constants()
    graph = Graph(architecture, scaling, constants)

    # Errors count relative to those of persistence, which makes pollutants and leads comparable.
    reference = _persistence_errors(features, scaling, train.draw(generator, VALIDATION_SIZE))
    typical_level = np.nan_to_num(scaling.centre[: len(POLLUTANTS), None]) ** 2
    reference = np.fmax(mean_of_valid(reference, 0), 0.01 * typical_level + 1e-6)
    step = _training_step(graph, architecture.learning_rate, training.steps, _lead_weights(reference))

    held_out = validate.draw(generator, VALIDATION_SIZE)
    to_beat = np.nansum(_persistence_errors(features, scaling, held_out) / reference)
    best_error, best = np.inf, graph.weights()
    for done in range(1, training.steps + 1):
        batch = train.draw(generator, BATCH_SIZE)
        step(*_thinned(graph.inputs(features, batch.stations, batch.last_hours), batch.targets, generator))
        training.on_step()
        if (training.steps - done) % max(training.steps // CHECKPOINTS, 50) == 0:
            medians = graph.predict(features, held_out.stations, held_out.last_hours)[..., 1]
            if not np.isfinite(medians).all():
                raise FloatingPointError(f"training of {architecture.name} diverged at step {done}")
            error = np.nansum(np.abs(medians - held_out.targets) / reference)
            if error < best_error:
                best_error, best = error, graph.weights()
    return constants | best, float(1 - best_error / max(to_beat, 1e-6))


def _lead_weights(reference: Array) -> Array:
    """Far leads are many and hold little to learn. Unweighted, they would drown out the first hours."""
    emphasis = 1 / np.sqrt(np.arange(1, reference.shape[1] + 1))
    return np.asarray(emphasis / emphasis.mean() / reference, np.float32)


def _training_step(graph: Graph, learning_rate: float, steps: int, weights: Array) -> Tensor:
    variables = graph.model.trainable_variables
    schedule = keras.optimizers.schedules.CosineDecay(learning_rate, steps)
    optimizer = keras.optimizers.AdamW(schedule, weight_decay=WEIGHT_DECAY, global_clipnorm=1.0)
    optimizer.build(variables)
    levels = np.array(QUANTILE_LEVELS, np.float32)

    def step(inputs: list[Tensor], targets: Tensor) -> None:
        missing = tf.math.is_nan(targets)
        with tf.GradientTape() as tape:
            error = tf.where(missing, 0.0, targets)[..., None] - graph.model(inputs, training=True)
            pinball = tf.maximum(levels * error, (levels - 1) * error)
            loss = tf.reduce_mean(pinball * tf.where(missing, 0.0, weights)[..., None])
        optimizer.apply(tape.gradient(loss, variables), variables)

    return tf.function(step, autograph=False)


def _persistence_errors(features: Features, scaling: Scaling, batch: Batch) -> Array:
    count = len(POLLUTANTS)
    roots = (
        features.grid[batch.stations, batch.last_hours, :count, 0] * scaling.spread[:count]
        + scaling.centre[:count]
    )
    return np.asarray(np.abs(batch.targets - roots[..., None] ** 2))


def _thinned(
    inputs: list[Array], targets: Array, generator: np.random.Generator
) -> tuple[list[Array], Array]:
    *windows, calendar, last = inputs
    kept = (generator.random((len(last), 1)) >= THINNED_SHARE) | (
        generator.random((len(last), len(INPUTS))) < 0.5
    )
    windows = [window * kept[:, None, : window.shape[2], None] for window in windows]
    return [*windows, calendar, last], np.where(kept[:, : len(POLLUTANTS), None], targets, np.nan)
