"""A coordinator and its nodes behind a pseudo-terminal, and a made-up city."""
