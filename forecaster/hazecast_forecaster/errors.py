"""The errors that are particular to the forecaster."""

from hazecast.errors import HazecastError


class NotEnoughHistoryError(HazecastError):
    """The stored history is too short to train a model on. The message says how much it needs."""


class UnusableModelError(HazecastError):
    """A stored version of a model cannot be loaded. The message is a clause that says why."""


class OutdatedModelError(UnusableModelError):
    """A stored version is whole, but has other features or a later format. Retraining mends it."""
