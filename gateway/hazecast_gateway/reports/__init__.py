"""Turning radio packets into node reports, and counting those that are lost."""
