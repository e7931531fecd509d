"""Deciding which values to trust, and correcting cheap sensors."""
