"""Fitting a cheap sensor to a reference instrument that it has stood beside."""
