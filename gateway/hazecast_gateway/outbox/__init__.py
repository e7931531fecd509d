"""The queue of reports on the gateway's disk."""
