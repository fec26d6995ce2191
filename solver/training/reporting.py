"""What a solve says on standard error. A log on a full disk, or a closed terminal, never ends the solve."""

import sys
from contextlib import suppress
from typing import Any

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


class Reporter:
    """Warnings are always shown; the rest only with `progress`."""

    def __init__(self, progress: bool) -> None:
        self._progress = progress

    def bar(self, name: str, total: int | None, done: int = 0, leave: bool = False) -> tqdm:
        on_terminal = sys.stderr is not None and sys.stderr.isatty()
        return tqdm(
            desc=name,
            total=total,
            initial=done,
            disable=not self._progress,
            leave=leave,
            file=_STDERR,
            dynamic_ncols=on_terminal,
            mininterval=_REDRAW_SECONDS[on_terminal],
        )

    def say(self, message: str) -> None:
        if self._progress:
            tqdm.write(message, file=_STDERR)

    def warn(self, message: str) -> None:
        tqdm.write(f"Warning: {message}.", file=_STDERR)
