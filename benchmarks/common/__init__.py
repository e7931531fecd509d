"""What the benchmark scripts share. Nothing in this folder is run by itself."""
