"""Progress and warnings on standard error. A log on a full disk, or a closed terminal, never ends the work."""

import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from badugi_solver.terminal import escaped

if TYPE_CHECKING:  # tqdm is slow to import, and a query has no use for it
    from tqdm import tqdm

#: Seconds between redrawings of a bar: on a terminal, and in a log, where each one is kept.
_REDRAW_SECONDS = {True: 0.5, False: 10.0}


class _ForgivingStderr:
    def write(self, text: str) -> None:
        with suppress(OSError, ValueError, AttributeError):
            sys.stderr.write(text)

    def flush(self) -> None:
        with suppress(OSError, ValueError, AttributeError):
            sys.stderr.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.stderr, name)


_STDERR: Any = _ForgivingStderr()


def bar(name: str, total: float | None, shown: bool, items: Any = None, **options: Any) -> "tqdm":
    """A bar to update, or to iterate over `items` with. `options` are tqdm's."""
    from tqdm import tqdm

    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    options = {"leave": False, "dynamic_ncols": on_terminal, "mininterval": _REDRAW_SECONDS[on_terminal], **options}
    return tqdm(items, escaped(name), total, disable=not shown, file=_STDERR, **options)


def say(message: str, shown: bool = True) -> None:
    if shown:
        bar("", None, False).write(escaped(message), file=_STDERR)


def warn(message: str) -> None:
    say(f"Warning: {message}.")
