"""Turning Ctrl-C and SIGTERM into a request to stop after the current iteration."""

import contextlib
import os
import signal
import threading
import time
from collections.abc import Iterator
from types import FrameType

_NOTICE = b"\nStopping: keeping the work so far. Interrupt again to quit at once.\n"
#: Launchers such as `timeout` deliver one interrupt twice, to the process and to its group.
_ECHO_SECONDS = 0.5
_POLL_SECONDS = 0.1


class StopRequest:
    """A flag that a signal handler may set. It takes no lock, since the handler may interrupt the lock's holder."""

    def __init__(self) -> None:
        self.requested = False
        self.signal_number: int | None = None

    def wait(self, seconds: float) -> bool:
        """Sleep until a stop is requested, or for `seconds`. Returns whether one is."""
        until = time.monotonic() + seconds
        while not self.requested and (left := until - time.monotonic()) > 0:
            time.sleep(min(left, _POLL_SECONDS))
        return self.requested


@contextlib.contextmanager
def stop_on_signals(stop: StopRequest) -> Iterator[None]:
    """The first signal sets `stop`, and a later one raises KeyboardInterrupt. Only the main thread gets signals."""
    first_at = 0.0

    def on_signal(number: int, _frame: FrameType | None) -> None:
        nonlocal first_at
        if stop.signal_number is None:
            first_at = time.monotonic()
            stop.requested, stop.signal_number = True, number
            # The handler may run in the middle of a buffered write to standard error, so it goes round the buffer.
            with contextlib.suppress(OSError):
                os.write(2, _NOTICE)
        elif time.monotonic() - first_at > _ECHO_SECONDS:
            raise KeyboardInterrupt

    on_main_thread = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, on_signal) for number in _stop_signals() if on_main_thread}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)


def _stop_signals() -> list[int]:
    """A closed terminal and Ctrl-Break count too, unless someone has dealt with them, as `nohup` does."""
    others = [getattr(signal, name) for name in ("SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    return [signal.SIGINT, signal.SIGTERM, *(number for number in others if signal.getsignal(number) == signal.SIG_DFL)]
