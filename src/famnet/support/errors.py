"""The error that users are meant to see."""


class FamnetError(Exception):
    """A problem with the input, the settings or the machine. Its message names the cause."""
