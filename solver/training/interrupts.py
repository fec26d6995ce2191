"""Turning Ctrl-C and SIGTERM into a request to stop after the current iteration."""

import contextlib
import os
import signal
import threading
from collections.abc import Iterator
from types import FrameType

_NOTICE = b"\nStopping: saving a checkpoint and the strategy so far. Interrupt again to quit at once.\n"


@contextlib.contextmanager
def stop_requests() -> Iterator[threading.Event]:
    """An event that the first signal sets. A second one raises KeyboardInterrupt. Only the main thread gets signals."""
    requested = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield requested
        return

    def on_signal(_number: int, _frame: FrameType | None) -> None:
        if requested.is_set():
            raise KeyboardInterrupt
        requested.set()
        # The handler may run in the middle of a buffered write to standard error, so it goes round the buffer.
        with contextlib.suppress(OSError):
            os.write(2, _NOTICE)

    before = {number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield requested
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
