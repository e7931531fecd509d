"""Deciding which measured values to trust."""
