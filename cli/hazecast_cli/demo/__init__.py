"""The demo: the real services on a simulated city."""
