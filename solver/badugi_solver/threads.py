"""The one place where work is spread over threads. The kernels release the GIL."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from badugi_game.errors import check_whole
from badugi_game.rules import MAX_CAP, N_ROUNDS
from badugi_solver.simd.arena import aligned_zeros

MAX_THREADS = 1024
#: More rows than any kernel stacks up: at most 7 for a bet and 27 for a draw, at every depth of every round.
_SCRATCH_ROWS = N_ROUNDS * (7 * (MAX_CAP + 2) + 27)
_local = threading.local()

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count(threads: int | None = None) -> int:
    """`threads`, checked, or every core that this process may use."""
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return check_whole("threads", threads, 1, MAX_THREADS)


def scratch(width: int) -> NDArray[np.float32]:
    """This thread's working memory for the kernels, whose vectors have at most `width` floats."""
    if len(getattr(_local, "scratch", ())) < _SCRATCH_ROWS * width:
        _local.scratch = aligned_zeros(_SCRATCH_ROWS * width)
    return _local.scratch


def in_order(work: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None) -> Iterator[Result]:
    """`map` on threads. It runs only a little ahead of its reader, so that an interrupt ends it promptly."""
    n_threads = thread_count(threads)
    pool = ThreadPoolExecutor(n_threads)
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 16 * n_threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


class ThreadTeam:
    """Threads kept between many short rounds of work. Each takes the next item when it is free."""

    def __init__(self, threads: int | None = None) -> None:
        self.size = thread_count(threads)
        self._pool = ThreadPoolExecutor(self.size)

    def run(self, work: Callable[[Item], object], items: list[Item]) -> None:
        """After an error or an interrupt no further item is begun, so that `close` has little to wait for."""
        queue = iter(items)

        def drain() -> None:
            try:
                for item in queue:
                    work(item)
            finally:
                deque(queue, maxlen=0)

        others = [self._pool.submit(drain) for _ in range(min(self.size, len(items)) - 1)]
        drain()
        for other in others:
            other.result()

    def close(self) -> None:
        self._pool.shutdown()
