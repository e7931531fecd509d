"""The rules and the life cycle of warnings and operational alerts."""
