"""Raising operational alerts."""
