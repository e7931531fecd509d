"""The inputs of the models."""
