"""The error that every payload decoder raises."""


class PayloadError(ValueError):
    """A payload cannot be decoded. The message says why, and is kept with the payload's bytes."""
