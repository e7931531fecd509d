"""Where stations are, and which are near each other."""
