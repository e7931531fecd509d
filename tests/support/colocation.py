"""Made-up hours of a co-location: the true PM2.5, the humidity, and noise for a sensor."""

import numpy as np

from hazecast.times import HOUR
from tests.support.data import at

_COUNT = 400
_GENERATOR = np.random.default_rng(0)

HOURS = [at("2026-06-01T00:00") + index * HOUR for index in range(_COUNT)]
TRUTH = dict(zip(HOURS, _GENERATOR.uniform(10, 90, _COUNT).round(1).tolist(), strict=True))
HUMIDITY = dict(zip(HOURS, _GENERATOR.uniform(20, 92, _COUNT).round().tolist(), strict=True))
NOISE = dict(zip(HOURS, _GENERATOR.normal(0, 2, _COUNT).tolist(), strict=True))
# A sensor that reads twice the truth.
DOUBLED = {hour: 2 * TRUTH[hour] + NOISE[hour] for hour in HOURS}
