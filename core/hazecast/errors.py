"""Errors that are meant for people. Any other exception is a bug."""

from pydantic import ValidationError

_MAX_FAULTS_SHOWN = 3
_MAX_NAME_LENGTH = 40


class HazecastError(Exception):
    """A fault that the user can mend. Its message names the cause and the remedy."""


def describe_invalid(error: ValidationError) -> str:
    """Describe the first faults on one line. The values are left out, since they may be secret or huge."""
    # Pydantic also lists each default that it could not work out because of the real faults.
    real_faults = [fault for fault in error.errors() if fault["type"] != "default_factory_not_called"]
    descriptions = []
    for fault in real_faults[:_MAX_FAULTS_SHOWN]:
        field = ".".join(str(part)[:_MAX_NAME_LENGTH] for part in fault["loc"] if part != "[key]")
        message = fault["msg"].removeprefix("Value error, ")
        descriptions.append(f"{field}: {message}" if field else message)
    return "; ".join(descriptions)
