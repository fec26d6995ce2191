"""The error that every layer raises for something its caller can put right."""


class BadugiError(ValueError):
    """Bad input or an impossible request. The message names the cause and is fit to show to a user."""
