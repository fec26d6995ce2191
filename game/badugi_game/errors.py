"""The error that every layer raises for something its caller can put right, and the commonest check."""

from typing import cast


class BadugiError(ValueError):
    """Bad input or an impossible request. The message names the cause and is fit to show to a user."""


def check_whole(what: str, number: object, least: int, most: int, kind: type = int) -> None:
    """Refuse anything but a whole number in the range. A `kind` of `numbers.Integral` admits NumPy's integers too.

    >>> check_whole("the cap", True, 1, 12)
    Traceback (most recent call last):
    badugi_game.errors.BadugiError: the cap must be a whole number from 1 to 12, not True
    """
    if isinstance(number, bool) or not (isinstance(number, kind) and least <= cast(int, number) <= most):
        raise BadugiError(f"{what} must be a whole number from {least:,} to {most:,}, not {number!r}")
