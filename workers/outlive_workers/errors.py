"""The one error whose text is written for the user."""


class InputError(Exception):
    """The data or the parameters do not allow the request. The text names the cause and the place."""
