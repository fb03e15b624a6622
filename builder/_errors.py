"""The one kind of error that users are meant to see."""


class BuilderError(Exception):
    """Bad input or an unusable environment. The message is one line that names the cause."""
