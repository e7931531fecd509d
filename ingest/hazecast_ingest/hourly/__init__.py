"""Deriving hourly values from raw readings."""
