"""Understanding the dates and times of a table."""
