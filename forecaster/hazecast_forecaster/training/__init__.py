"""Training, tuning and promoting model versions."""
