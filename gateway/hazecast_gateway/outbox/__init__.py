"""The queue of reports on the gateway's disk. `queue.Outbox` is its interface, and the rest are its parts."""
