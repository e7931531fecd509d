"""Fitting a cheap sensor to a reference instrument."""
