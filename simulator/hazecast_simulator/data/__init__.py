"""The air that simulated nodes measure."""
