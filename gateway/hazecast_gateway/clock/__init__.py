"""Giving reports the right time on a machine whose clock may be wrong."""
