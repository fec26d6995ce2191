"""The error that every layer raises for something its caller can put right, and the commonest check."""

from typing import Any, cast

Fact = str | int | float | bool | None | list[str] | list[int]


class BadugiError(ValueError):
    """Bad input or an impossible request. The message names the cause and is fit to show to a user.

    `code` says which kind of error it is, and `facts` hold all that the message is made from, so that a program can
    act on it or say it in another language. An error that only adds a place, such as a line, has a `cause`.
    """

    def __init__(self, message: str = "", code: str = "error", /, **facts: Fact) -> None:
        super().__init__(message)
        self.code, self.facts = code, facts
        self.cause: BadugiError | None = None

    def within(self, place: str, code: str, /, **facts: Fact) -> "BadugiError":
        """The same error, said to lie in `place`.

        >>> error = BadugiError("'Zs' is not a card", "not_a_card", text="Zs").within("line 3", "in_line", line=3)
        >>> str(error), error.to_dict()["cause"]["facts"]
        ("line 3: 'Zs' is not a card", {'text': 'Zs'})
        """
        outer = BadugiError(f"{place}: {self}", code, **facts)
        outer.cause = self
        return outer

    def to_dict(self) -> dict[str, Any]:
        cause = self.cause.to_dict() if self.cause else None
        return {"code": self.code, "message": str(self), "facts": dict(self.facts), "cause": cause}


def check_whole(what: str, number: object, least: int, most: int, kind: type = int) -> None:
    """Refuse anything but a whole number in the range. A `kind` of `numbers.Integral` admits NumPy's integers too.

    >>> check_whole("the cap", True, 1, 12)
    Traceback (most recent call last):
    badugi_game.errors.BadugiError: the cap must be a whole number from 1 to 12, not True
    """
    if isinstance(number, bool) or not (isinstance(number, kind) and least <= cast(int, number) <= most):
        message = f"{what} must be a whole number from {least:,} to {most:,}, not {number!r}"
        raise BadugiError(message, "not_whole_number", what=what, least=least, most=most, given=repr(number))
