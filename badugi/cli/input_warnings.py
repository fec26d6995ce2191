"""Warnings about typed input, as the commands show them."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from badugi.cli.common import note
from badugi_game.errors import BadugiWarning


def show_warnings(found: Iterable[BadugiWarning]) -> dict[str, Any]:
    """Print each once on standard error, and return them as entries for a command's JSON."""
    listed = list({str(warning): warning for warning in found}.values())
    for warning in listed:
        note(f"Warning: {warning}.")
    return {"notes": [f"{warning}." for warning in listed], "warnings": [warning.to_dict() for warning in listed]}


@contextmanager
def shown_warnings() -> Iterator[dict[str, Any]]:
    """`show_warnings` for those that the block issues. The entries are filled in when it ends."""
    entries: dict[str, Any] = {}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", BadugiWarning)
        yield entries
    entries |= show_warnings(each.message for each in caught if isinstance(each.message, BadugiWarning))
    for other in caught:
        if not isinstance(other.message, BadugiWarning):
            warnings.showwarning(other.message, other.category, other.filename, other.lineno)
