"""Every way data comes in, and the hourly values that follow from it."""
