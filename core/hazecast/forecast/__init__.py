"""The forecast types and scores that the forecaster shares with its readers."""
