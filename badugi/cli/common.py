"""Options and output that the commands share. Importing this is quick: nothing here loads numpy or rich up front."""

import codecs
import io
import json
import math
import os
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from rich.console import Console

    from badugi.strategy import Strategy

EXIT_BAD_INPUT = 2
EXIT_INTERRUPTED = 130
SHIPPED = "shipped"

_STAND_INS = {
    **dict(zip("♠♤♥♡❤♦♢♣♧", "sshhhddcc", strict=True)),
    **dict(zip("—–−─·•×█▌░│’‘“”", "-----*x##.|''\"\"", strict=True)),
    "±": "+/-",
    "→": "->",
    "≤": "<=",
    "≥": ">=",
    "≈": "~",
    "\ufe0f": "",
}


def load_strategy(name: str) -> "Strategy":
    """The strategy that a command line names: a file, or ``shipped``."""
    from badugi.strategy import load

    return load(None if name == SHIPPED else name)


#: Passes the command `strategy`, a loaded `Strategy`.
strategy_option = click.option(
    "-s",
    "--strategy",
    metavar="FILE",
    default=SHIPPED,
    callback=lambda _context, _option, name: load_strategy(name),
    help="The strategy file to use. Without it, the shipped strategy.",
)
#: Passes `as_json`.
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")
#: Passes `force`.
force_option = click.option("--force", is_flag=True, help="Replace an existing output file.")


def say(text: object = "") -> None:
    """Print a line of the answer. Styles from `click.style` are kept only on a terminal, and not under NO_COLOR."""
    click.echo(str(text), color=False if os.environ.get("NO_COLOR") else None)


def note(text: object) -> None:
    """Print a line beside the answer, on standard error."""
    with suppress(OSError):
        click.echo(str(text), err=True)


def print_json(data: dict[str, Any]) -> None:
    """Print one object, in ASCII so that any console carries it. A number that is not finite becomes null."""
    click.echo(json.dumps(_plain(data), indent=2, allow_nan=False))


def console(width: int | None = None) -> "Console":
    """A rich console on standard output. Users' text stays text: markup and emoji codes are off."""
    from rich.console import Console

    class _Console(Console):
        def on_broken_pipe(self) -> None:
            raise  # the command group ends quietly

    return _Console(markup=False, emoji=False, highlight=False, width=width)


def show_table(headings: Sequence[str], rows: Iterable[Sequence[str]], alignments: str = "") -> None:
    """`alignments` has ``<`` or ``>`` for each column; by default figures follow a label. Empty ones are left out."""
    from rich.table import Table

    table, cells = Table(box=None, pad_edge=False), list(zip(*rows, strict=True))
    shown = [place for place, column in enumerate(cells) if any(column)]
    for place in shown:
        is_left = alignments[place] == "<" if alignments else place == 0
        table.add_column(headings[place], justify="left" if is_left else "right", overflow="fold")
    for row in zip(*(cells[place] for place in shown), strict=True):
        table.add_row(*row)
    console(width=None if sys.stdout.isatty() else 1000).print(table)


def make_output_safe() -> None:
    """Let a console that lacks a character (cp932 has no ♠) show a stand-in for it."""
    codecs.register_error("badugi_stand_in", _stand_in)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="badugi_stand_in")


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    missing = error.object[error.start]
    simpler = unicodedata.normalize("NFKD", missing).encode("ascii", "ignore").decode()
    return _STAND_INS.get(missing, simpler or "?"), error.start + 1


def _plain(data: Any) -> Any:
    if hasattr(data, "tolist"):  # numpy's arrays and scalars
        data = data.tolist()
    if isinstance(data, dict):
        return {key: _plain(item) for key, item in data.items()}
    if isinstance(data, list | tuple):
        return [_plain(item) for item in data]
    if isinstance(data, float) and not math.isfinite(data):
        return None
    return os.fspath(data) if isinstance(data, os.PathLike) else data
