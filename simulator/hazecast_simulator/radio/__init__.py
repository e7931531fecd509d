"""Simulated XBee radios behind a pseudo-terminal."""
