"""A path as a user gives it."""

import os
from pathlib import Path

from badugi_game.errors import BadugiError


def user_path(path: str | os.PathLike[str]) -> Path:
    """Every path argument goes through here. A leading ``~`` is the home folder, as in a shell.

    >>> user_path("~/mine.badugi") == Path.home() / "mine.badugi"
    True
    >>> user_path(3)
    Traceback (most recent call last):
    badugi_game.errors.BadugiError: a file is named by text or a path, not 3
    """
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str):
        given = f"{path!r:.80}"
        raise BadugiError(f"a file is named by text or a path, not {given}", "not_a_path", given=given)
    try:
        return Path(os.path.expanduser(text))
    except ValueError:  # no user has such a name; whoever opens the path says what is wrong with it
        return Path(text)
