"""What the headings of a table say: the names of its columns, and their units."""
