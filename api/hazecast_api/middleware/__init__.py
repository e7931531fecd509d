"""What happens around every request: caching, limits and counting."""
