"""The model `auto`, which blends several others."""
