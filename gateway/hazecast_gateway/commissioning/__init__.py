"""Finding a radio, setting it up, and managing its network."""
