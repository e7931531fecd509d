"""Issuing forecasts, and proposing warnings from them."""
