"""The messages between gateways and the server."""
