"""What the `radio` commands share: the way to a radio, the network file, and requests and findings."""
