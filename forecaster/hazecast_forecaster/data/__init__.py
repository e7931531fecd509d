"""Hourly values as arrays, and loading them from the store."""
