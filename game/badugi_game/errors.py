"""The error and the warning that every layer gives for what its caller can put right, and the commonest check."""

import warnings
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any, Self

Fact = str | int | float | bool | None | list[str] | list[int]


class BadugiError(ValueError):
    """Bad input or an impossible request. The message names the cause and is fit to show to a user.

    `code` says which kind of error it is, and `facts` hold all that the message is made from, so that a program can
    act on it or say it in another language. One that quotes another error, as when it adds a line, has a `cause`.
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
        return BadugiError(f"{place}: {self}", code, **facts).because_of(self)

    def because_of(self, cause: "BadugiError") -> Self:
        """This error, whose message quotes that of `cause`."""
        self.cause = cause
        return self

    def to_dict(self) -> dict[str, Any]:
        cause = self.cause.to_dict() if self.cause else None
        return {"code": self.code, "message": str(self), "facts": dict(self.facts), "cause": cause}


class BadugiWarning(UserWarning):
    """Input that was read in a way that may surprise. `code` and `facts` are as for `BadugiError`."""

    def __init__(self, message: str = "", code: str = "warning", /, **facts: Fact) -> None:
        super().__init__(message)
        self.code, self.facts = code, facts

    def about(self, place: str, **facts: Fact) -> "BadugiWarning":
        """The same warning, said of `place`, which the further `facts` name."""
        return BadugiWarning(f"{place}: {self}", self.code, **{**self.facts, **facts})

    def to_dict(self) -> dict[str, Any]:
        return {"code": self.code, "message": str(self), "facts": dict(self.facts)}


def warn(notes: Iterable[BadugiWarning]) -> None:
    """Issue each note as a Python warning."""
    for note in notes:
        warnings.warn(note, stacklevel=2)


def check_whole(what: str, number: object, least: int, most: int) -> int:
    """`number` as an int, if it is a whole number in the range. NumPy's integers and floats such as 1e6 are.

    >>> check_whole("hands", 1e6, 1, 10**9)
    1000000
    >>> check_whole("the cap", True, 1, 12)
    Traceback (most recent call last):
    badugi_game.errors.BadugiError: the cap must be a whole number from 1 to 12, not True
    """
    whole = as_whole(number)
    if type(whole) is not int or not least <= whole <= most:
        message = f"{what} must be a whole number from {least:,} to {most:,}, not {number!r}"
        raise BadugiError(message, "not_whole_number", what=what, least=least, most=most, given=repr(number))
    return whole


def as_whole(number: Any) -> Any:
    """A whole number of any type as an int. Anything else is unchanged, for a later check to refuse."""
    if isinstance(number, bool):
        return number
    is_whole = isinstance(number, Integral) or (isinstance(number, Real) and float(number).is_integer())
    return int(number) if is_whole else number
