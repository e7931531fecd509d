"""Operational alerts, and sending notices of alerts and warnings."""
