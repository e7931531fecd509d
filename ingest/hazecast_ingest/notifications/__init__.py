"""Sending warnings and alerts to webhooks, mail and chat robots."""
