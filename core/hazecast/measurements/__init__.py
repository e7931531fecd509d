"""Measured quantities: their units, flags, calibrations and hourly means."""
