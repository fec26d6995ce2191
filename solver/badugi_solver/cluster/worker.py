"""What runs in a Dask worker's process: the actor that keeps a shard, and two questions asked before it is made."""

import contextlib
import ctypes
import gc
import hashlib
import itertools
import pickle
import socket
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import psutil

import badugi_abstractions
import badugi_game
import badugi_solver
from badugi_solver.training.memory import memory_available
from badugi_solver.training.regrets import Floats, Rounding, Step
from badugi_solver.training.shard import Finished, Shard
from badugi_solver.version import package_version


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


class ShardActor:
    """Dask runs these methods one at a time, on one thread. `rows` has a row for each of the shard's subgames."""

    _shard: Shard | None = None
    _finished: Iterator[Finished] | None = None

    async def ping(self) -> None:
        """A coroutine runs on the worker's event loop, so this is answered even in the middle of a pass."""

    def load(self, arguments: bytes) -> None:
        """`Shard`'s arguments come pickled whole: Dask's own framing may leave arrays unaligned for the kernels."""
        self._shard = Shard(*pickle.loads(arguments))

    def run_pass(self, step: Step, rows: Floats) -> Floats:
        shard, links = self._spread(rows)
        shard.run_pass(step, links)
        return links[list(shard.subgames)]

    def start_finishing(self, rows: Floats, rounding: Rounding, pack: bool) -> None:
        """The shard's threads then keep a little ahead of `next_finished`."""
        self._stop_finishing()
        shard, links = self._spread(rows)
        results = shard.finish(links, rounding, pack)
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
        self._shard = None
        gc.collect()
        # glibc keeps freed memory, which Dask would go on counting against the worker's limit.
        if sys.platform == "linux":
            with contextlib.suppress(AttributeError):
                ctypes.CDLL(None).malloc_trim(0)

    def _spread(self, rows: Floats) -> tuple[Shard, Floats]:
        assert self._shard
        links = np.zeros((self._shard.layout.n_subgames, *rows.shape[1:]), np.float32)
        links[list(self._shard.subgames)] = rows
        return self._shard, links

    def _stop_finishing(self) -> None:
        """Dropping the iterator waits for the subgames that its threads are still reading."""
        self._finished = None
