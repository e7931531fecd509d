"""The work behind the `radio` commands: finding a radio, setting it up, and looking at its network."""
