"""What runs in a Dask worker's process: the actor that keeps a shard, and two questions asked before it is made."""

import contextlib
import ctypes
import gc
import hashlib
import itertools
import pickle
import socket
import sys
import time
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import psutil
from numpy.typing import NDArray

import badugi_abstractions
import badugi_game
import badugi_solver
from badugi_solver.cluster.channel import accept_channels
from badugi_solver.training.measuring import Finished
from badugi_solver.training.memory import memory_available
from badugi_solver.training.regrets import Floats, Regrets, Rounding, Step
from badugi_solver.training.shard import Shard
from badugi_solver.version import package_version

if TYPE_CHECKING:
    from distributed import Worker

#: Dask's profiler and its check of the event loop each wake a worker 50 or 100 times a second, for its dashboard.
_RESTLESS_TIMERS = ("profile", "tick")
_QUIET_MILLISECONDS = 1000


def _release() -> str:
    """The version, and a digest of the sources of all that training runs: two checkouts can share a version number.

    The kernels' sources are installed beside them for this, since two compilers never make the same binary.
    """
    digest = hashlib.sha256()
    for package in (badugi_game, badugi_abstractions, badugi_solver):
        for path in sorted(Path(package.__path__[0]).rglob("*"), key=Path.as_posix):
            if path.suffix in (".py", ".pyx", ".pxd", ".h"):
                digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return f"{package_version()} (sources {digest.hexdigest()[:10]})"


#: Taken on import, so that a worker left running through an upgrade reports the code that it has loaded.
RELEASE = _release()


def describe() -> dict[str, Any]:
    """Plain values only, since the process that asks may have any version."""
    return {
        "release": RELEASE,
        "machine": socket.gethostname(),
        "machine_room": psutil.virtual_memory().available,
        "room": memory_available(),
    }


def answer_probe(folder: str, name: str) -> str | None:
    """Copy the folder's file ``question`` to `name`. Returns what went wrong, if anything."""
    try:
        (Path(folder) / name).write_bytes((Path(folder) / "question").read_bytes())
    except OSError as error:
        return error.strerror or str(error)
    return None


@dataclass(frozen=True, eq=False)
class Request:
    """What a worker needs for a pass."""

    step: Step
    ranges: Floats  # the links of the worker's subgames, or with `trunk_state` the ranges at the root
    trunk_state: NDArray[Any] | None = None


@dataclass(frozen=True, eq=False)
class Answer:
    evs: Floats  # by subgame, as much of its link as the trunk reads
    cells_visited: list[int]
    seconds: float


class ShardActor:
    """Dask runs these methods one at a time, on one thread."""

    _shard: Shard | None = None
    _trunk: Regrets | None = None
    _finished: Iterator[Finished] | None = None
    _restore_timers: Callable[[], object] | None = None
    # These are kept between passes, since fresh memory costs more than the copying does.
    _links: Floats
    _evs: Floats

    async def ping(self) -> None:
        """A coroutine runs on the worker's event loop, so this is answered even in the middle of a pass."""

    def load(self, arguments: bytes) -> None:
        """`Shard`'s arguments come pickled whole: Dask's own framing may leave arrays unaligned for the kernels."""
        from distributed import get_worker

        self._shard = shard = Shard(*pickle.loads(arguments))
        self._trunk = trunk = shard.regrets_of(shard.layout.trunk)
        self._links = np.zeros((shard.layout.n_subgames, trunk.link_width), np.float32)
        self._evs = np.zeros((shard.layout.n_subgames, trunk.ev_width), np.float32)
        # If the solving process dies, Dask drops the actor without a call to `release`.
        self._restore_timers = weakref.finalize(self, _slow_timers(get_worker()))
        accept_channels(get_worker())

    def run_pass(self, request: Request) -> Answer:
        assert self._shard and self._trunk
        shard, began, before = self._shard, time.perf_counter(), dict(self._shard.cells_visited)
        if request.trunk_state is None:
            self._links[list(shard.subgames)] = request.ranges
            shard.run_pass(request.step, self._links)
        else:
            self._trunk.state[:] = request.trunk_state
            shard.run_below(request.step, self._trunk, request.ranges.copy(), self._links)  # the copy is aligned
        evs = self._evs[: len(shard.subgames)]
        for row, index in zip(evs, shard.subgames, strict=True):
            row[:] = self._links[index, : len(row)]
        visited = [shard.cells_visited[index] - before[index] for index in shard.subgames]
        return Answer(evs, visited, time.perf_counter() - began)

    def add(self, index: int, shape: bytes) -> int:
        """Make room for a subgame. Returns how many bytes `write` must bring."""
        assert self._shard
        self._stop_finishing()
        self._shard.add(index, pickle.loads(shape))
        return len(self._bytes_of(index))

    def read(self, index: int, start: int, size: int) -> NDArray[np.uint8]:
        return self._bytes_of(index)[start : start + size]

    def write(self, index: int, start: int, piece: NDArray[np.uint8]) -> None:
        self._bytes_of(index)[start : start + len(piece)] = piece

    def remove(self, index: int) -> None:
        assert self._shard
        self._stop_finishing()
        self._shard.remove(index)
        _return_memory()

    def start_finishing(self, rows: Floats, rounding: Rounding, pack: bool) -> None:
        """`rows` are the links of the shard's subgames. Its threads then keep a little ahead of `next_finished`."""
        assert self._shard
        self._stop_finishing()
        links = np.zeros((self._shard.layout.n_subgames, *rows.shape[1:]), np.float32)
        links[list(self._shard.subgames)] = rows
        results = self._shard.finish(links, rounding, pack)
        self._finished = itertools.chain([next(results)], results)

    def next_finished(self) -> Finished:
        assert self._finished
        return next(self._finished)

    def save(self, folder: str) -> list[int] | OSError:
        """The checksums, in order. An error is returned, because Dask raises OSError to mean a lost connection."""
        assert self._shard
        try:
            return list(self._shard.save(Path(folder)).values())
        except OSError as error:
            return error

    def release(self) -> None:
        self._stop_finishing()
        if self._shard:
            self._shard.close()
        if self._restore_timers:
            self._restore_timers()
        vars(self).clear()
        gc.collect()
        _return_memory()

    def _bytes_of(self, index: int) -> NDArray[np.uint8]:
        assert self._shard
        return self._shard.subgames[index].state.view(np.uint8)

    def _stop_finishing(self) -> None:
        """Dropping the iterator waits for the subgames that its threads are still reading."""
        self._finished = None


def _slow_timers(worker: "Worker") -> Callable[[], None]:
    """Each pass waits for the worker that was interrupted most. Returns a function that restores the timers."""
    timers = [timer for name, timer in worker.periodic_callbacks.items() if name in _RESTLESS_TIMERS]
    periods = {timer: timer.callback_time for timer in timers if timer.callback_time < _QUIET_MILLISECONDS}
    for timer in periods:
        timer.callback_time = _QUIET_MILLISECONDS

    def restore() -> None:
        for timer, period in periods.items():
            timer.callback_time = period

    return restore


def _return_memory() -> None:
    """glibc keeps freed memory, which Dask would go on counting against the worker's limit."""
    if sys.platform == "linux":
        with contextlib.suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)
