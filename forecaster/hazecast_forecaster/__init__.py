"""The forecaster: features, models, training, backtests, and the service that issues forecasts."""

import os

# NumPy's matrix products here are small. More threads would only spin, and take the cores from other work.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
