"""Features, models, training, backtests and the service that issues forecasts."""
