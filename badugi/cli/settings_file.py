"""``--settings FILE``: a command's options as lines of ``name = value``."""

import re
from difflib import get_close_matches
from typing import Any

import click

from badugi_game.errors import BadugiError
from badugi_game.notation.text_files import read_text
from badugi_game.notation.typed_text import plain, quoted

MAX_BYTES = 200_000
_MAX_LINE_CHARACTERS = 20_000

#: One character for one, so that places in a line stay as they are.
_HALF_WIDTH = {0x3000: " ", 0xA0: " ", **{code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}}
_SEPARATORS = "=:,;|\t "
_QUOTES = {'"': '"', "'": "'", "“": "”", "‘": "’"}
_NOT_A_SETTING = re.compile(r"#.*|//.*|;.*|\[[^=]*\]|sep=.|\W*(?:key|name|option|setting)s?\W+values?\W*|\W*", re.I)
_YES, _NO = ("", "yes", "true", "on", "1", "y"), ("no", "false", "off", "0", "n")


def _use_as_defaults(context: click.Context, option: click.Parameter, path: str | None) -> None:
    if path is not None:
        options = [other for other in context.command.params if isinstance(other, click.Option) and other is not option]
        context.default_map = read_settings(path, options)


settings_option = click.option(
    "--settings",
    metavar="FILE",
    is_eager=True,
    expose_value=False,
    callback=_use_as_defaults,
    help="Read options from lines such as 'cap = 4'. The command line overrides them.",
)


def read_settings(path: str, options: list[click.Option]) -> dict[str, Any]:
    """The values in the file, by the name of the command's parameter."""
    names = {name: option for option in options for name in (*option.opts, *option.secondary_opts)}
    by_key = {name.removeprefix("--"): option for name, option in names.items() if name.startswith("--")}
    by_key |= {f"{key}s": option for key, option in by_key.items() if option.multiple}
    values: dict[str, Any] = {}
    for number, line in enumerate(read_text(path, MAX_BYTES).split("\n"), 1):
        try:
            if len(line) > _MAX_LINE_CHARACTERS:
                raise BadugiError(
                    f"a line may have at most {_MAX_LINE_CHARACTERS:,} characters",
                    "line_too_long",
                    limit=_MAX_LINE_CHARACTERS,
                )
            if _NOT_A_SETTING.fullmatch(line.translate(_HALF_WIDTH).strip()):
                continue
            key, text = _split(line.strip(), list(by_key))
            _store(values, key, by_key[key], text)
        except BadugiError as error:
            raise error.within(f"{path}, line {number}", "in_file_line", path=path, line=number) from None
    if not values:
        raise BadugiError(f"{path} holds no settings; write lines such as: cap = 4", "no_settings", path=path)
    return values


def _split(line: str, keys: list[str]) -> tuple[str, str]:
    """A line's key, and its value as typed: a file name keeps its case and its characters."""
    narrow = line.translate(_HALF_WIDTH)
    for key in sorted(keys, key=len, reverse=True):
        spelling = key.replace("-", "[-_ ]?")
        # In "output file = a" the name is not "output".
        if found := re.match(rf"""[,"'-]*{spelling}(?! +\w[\w -]*=)["']?(?:[{_SEPARATORS}]+|$)""", narrow, re.I):
            return key, _value(line[found.end() :])
    name = re.split(r"[=:,;|\t]", narrow)[0].strip("\"'- ").lower()
    close = get_close_matches(name, keys, 1) or get_close_matches(name.partition(" ")[0], keys, 1)
    hint = f"did you mean {close[0]}?" if close else "write lines such as 'cap = 4', and start a comment with #"
    raise BadugiError(
        f"{quoted(name)} is not an option of this command; {hint}", "unknown_setting", name=name, close=close
    )


def _value(typed: str) -> str:
    if typed[:1] in _QUOTES:
        inside, closed, rest = typed[1:].partition(_QUOTES[typed[0]])
        if closed and not rest.lstrip(_SEPARATORS).partition("#")[0]:
            return inside.strip()
    # A spreadsheet pads short rows with separators.
    return re.split(r"(?:^|\s)#", typed)[0].rstrip(",;|\t \u3000\xa0")


def _store(values: dict[str, Any], key: str, option: click.Option, text: str) -> None:
    assert option.name is not None
    value: str | bool = text
    if option.is_flag:
        word = plain(text, key, _MAX_LINE_CHARACTERS)
        if word not in _YES + _NO:
            raise BadugiError(
                f"{key} must be yes or no, not {quoted(text)}", "setting_not_yes_or_no", name=key, text=text
            )
        value = word in (_NO if f"--{key}" in option.secondary_opts else _YES)
    elif not text:
        raise BadugiError(f"{key} has no value", "setting_without_value", name=key)
    if option.multiple:
        values.setdefault(option.name, []).append(value)
    elif values.setdefault(option.name, value) != value:
        raise BadugiError(f"{key} is given twice, with different values", "setting_given_twice", name=key)
