"""Backtests, and the verification of issued forecasts."""
