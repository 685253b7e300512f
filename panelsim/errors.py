"""The one error that users are meant to see."""


class InputError(ValueError):
    """Input that cannot be used. The message is one paragraph that names the cause and the fix."""
