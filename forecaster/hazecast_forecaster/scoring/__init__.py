"""Measuring the errors of forecasts."""
