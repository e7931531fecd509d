"""The errors that are particular to the forecaster."""

from hazecast.errors import HazecastError


class NotEnoughHistoryError(HazecastError):
    """The stored history is too short to train a model on. The message says how much it needs."""
