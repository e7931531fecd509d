"""The use cases and shared queries that commands, routes and workers call."""
