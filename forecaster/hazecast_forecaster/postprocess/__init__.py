"""Turning a model's hourly quantiles into calibrated bands and daily outlooks."""
