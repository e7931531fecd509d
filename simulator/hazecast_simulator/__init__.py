"""A simulated radio network behind a pseudo-terminal, and a made-up city for its nodes to measure."""
