"""Replies in formats other than JSON."""
