"""Printing results as Markdown tables, row by row, so that a long run shows its progress."""


def print_header(*names):
    """Begin a table with these column names."""
    print()
    print_row(names)
    print_row("---" for _ in names)


def print_row(cells):
    """Print one row of the table that was begun last."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)
