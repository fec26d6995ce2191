"""Named starting ranges for a six-handed table, such as ``utg:open``. They are assumptions, not solutions."""

import os
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from badugi_game.errors import BadugiError
from badugi_game.notation.ranges import MAX_BYTES, clean_range_text, parse_range, without_comments
from badugi_game.notation.text_files import read_text
from badugi_game.notation.typed_text import one_of, plain, quoted

#: In order of play before the draws.
TABLE_SEATS = ("utg", "hj", "co", "btn", "sb", "bb")
DEFAULT_FILE = Path(__file__).with_name("six_max_ranges.txt")
ENVIRONMENT_VARIABLE = "BADUGI_RANGES"

_SEAT_SPELLINGS = {
    "utg": "utg|under[ -]the[ -]gun|lj|lojack|ep",
    "hj": "hj|hijack|mp",
    "co": "co|cut-?off",
    "btn": "btn|button|bu",
    "sb": "sb|small[ -]blind",
    "bb": "bb|big[ -]blind",
}
_ACTION_SPELLINGS = {
    "open": "open|raise|2-?bet",
    "limp": "limp|complete",
    "call": "call|defend",
    "3bet": "(?:3|three)[ -]?bet",
    "4bet": "(?:[45]|four|five)[ -]?bet|cap",
    "check": "check",
}
_SEAT = "|".join(_SEAT_SPELLINGS.values())
_NAME = re.compile(rf"({_SEAT})\s*:\s*([\w -]*)|([a-z]{{2,}}\d?):({'|'.join(_ACTION_SPELLINGS.values())})")
_ENTRY = re.compile(rf"""["\[]?({_SEAT})["\s:;,|._-]+((?:three |four |[345] )?[\w-]+)["\]\s:;,|=]*(.*)""")


def read_range(source: str | Path) -> NDArray[np.float64]:
    """The range in a text, a file, or a name such as ``bb:call``. Text that reads as a range is never a file name."""
    if isinstance(source, str):
        if is_range_name(source):
            return range_by_name(source)
        try:
            return parse_range(source)
        except BadugiError:
            looks_like_path = re.search(r"^[~.]*[/\\]|\\|\.[a-zA-Z]{3,5}$", source) and "\n" not in source
            if not looks_like_path and not os.path.exists(source):
                raise
    elif not isinstance(source, os.PathLike):
        raise BadugiError(f"a range must be text or a path, not {type(source).__name__}")
    text = read_text(os.path.expanduser(source), MAX_BYTES)
    try:
        return parse_range(text)
    except BadugiError as error:
        raise BadugiError(f"{source}: {error}") from None


def named_range(seat: str, action: str, path: str | Path | None = None) -> NDArray[np.float64]:
    """The weights, (1092,), with which `seat` takes `action` before the draws.

    The ranges in the file at `path`, or else in the one that BADUGI_RANGES names, replace the built-in ones by name.

    >>> bool(named_range("BTN", "open").sum() > named_range("utg", "open").sum())
    True
    >>> named_range("utg", "fold")
    Traceback (most recent call last):
    badugi_game.errors.BadugiError: 'fold' is not an action with a named range; choose open, limp, call, 3bet, 4bet ...
    """
    return parse_range(named_range_texts(path)[_name(seat, action)])


def named_range_texts(path: str | Path | None = None) -> dict[str, str]:
    """Every name in force, such as ``utg:open``, with its range as text."""
    own = path if path is not None else os.environ.get(ENVIRONMENT_VARIABLE) or None
    return _read_file(DEFAULT_FILE) | ({} if own is None else _read_file(own))


def is_range_name(text: str) -> bool:
    """Whether `text` is meant as a name: ``SEAT:ACTION`` with at least one of the two known."""
    return len(text) < 50 and bool(_NAME.fullmatch(plain(text, "a range name", 50)))


def range_by_name(name: str, path: str | Path | None = None) -> NDArray[np.float64]:
    """`named_range` for a name such as ``bb:call``."""
    seat, _, action = plain(name, "a range name", 50).partition(":")
    return named_range(seat, action, path)


def _name(seat: str, action: str) -> str:
    seat = _standard(seat, _SEAT_SPELLINGS, "a seat at a six-handed table")
    action = _standard(action, _ACTION_SPELLINGS, "an action with a named range")
    if action == "check" and seat != "bb":
        raise BadugiError(f"only the big blind can check before the draws; did you mean {seat}:limp?")
    return "bb:check" if (seat, action) == ("bb", "limp") else f"{seat}:{action}"


def _standard(typed: str, spellings: dict[str, str], what: str) -> str:
    for name, pattern in spellings.items():
        if re.fullmatch(pattern, plain(typed, what, 50)):
            return name
    raise BadugiError(f"{quoted(typed)} is not {what}; choose {one_of(spellings)}")


def _read_file(path: str | Path) -> dict[str, str]:
    """Read entries of the form ``utg:open = TERMS``, whose terms may run on over the lines below."""
    entries: dict[str, list[str]] = {}
    terms: list[str] | None = None
    for number, line in enumerate(without_comments(read_text(os.path.expanduser(path), MAX_BYTES)), 1):
        try:
            if entry := _ENTRY.fullmatch(line):
                name, line = _name(entry[1], entry[2]), entry[3]
                if name in entries:
                    raise BadugiError(f"{name} is given twice")
                terms = entries[name] = []
            if not line.strip('",;| \t') or (terms is None and re.match(r"\W*(?:seat|position|name)\b", line)):
                continue
            if terms is None or "=" in line:
                raise BadugiError(
                    f"{quoted(line)} does not start with a seat ({one_of(TABLE_SEATS)}) and an action, "
                    "as in: utg:open = badugi, 7 tri+"
                )
            # The built-in file is checked by the tests, so only the range that is asked for need be parsed.
            terms.append(line if path == DEFAULT_FILE else clean_range_text(line))
        except BadugiError as error:
            raise BadugiError(f"{path}, line {number}: {error}") from None
    if not entries:
        raise BadugiError(f"{path} holds no named range; write lines such as: utg:open = badugi, 7 tri+")
    if empty := [name for name, lines in entries.items() if not lines]:
        raise BadugiError(f"{path}: {empty[0]} has no terms")
    return {name: ", ".join(lines) for name, lines in entries.items()}
