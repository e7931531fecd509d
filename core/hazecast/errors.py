"""Errors meant for people. Any other exception is a bug."""

from pydantic import ValidationError


class HazecastError(Exception):
    """A fault the user can mend. The message names the cause and the remedy."""


def describe_invalid(error: ValidationError) -> str:
    """The first faults on one line, without the values, which may be secret or huge."""
    faults = []
    for fault in error.errors()[:3]:
        place = ".".join(str(part)[:40] for part in fault["loc"] if part != "[key]")
        message = fault["msg"].removeprefix("Value error, ")
        faults.append(f"{place}: {message}" if place else message)
    return "; ".join(faults)
