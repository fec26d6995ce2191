"""How much memory a solve needs, and how much there is."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil

from badugi_abstractions.abstraction import Abstraction
from badugi_abstractions.shaping import Plan, uniform_plan
from badugi_game.errors import BadugiError
from badugi_game.public_state import PublicState

#: The interpreter, the libraries, the transition matrices and the threads' scratch.
BASE_BYTES = 260_000_000
#: What a tilt adds to every process: its draw tables, and the holdings that calibrate it.
TILT_BYTES = 600_000_000
#: A typical adaptive tree's need for each cell, to turn a memory budget into a first guess at a number of cells.
BYTES_PER_CELL = 5.2
#: The least: a regret and an average of 16 bits each.
_LEAST_BYTES_PER_CELL = 4
#: A byte of table for each cell of the subgame that a thread is measuring, and two to pack it.
_FINISHING_BYTES_PER_CELL = 3
#: In a fit: a regret and an average of 16 bits, a lock's share, the table and its tilts, the lazy piles and the files.
_FIT_BYTES_PER_CELL = 7.5
#: An upper estimate of the packed strategy.
FILE_BYTES_PER_CELL = 0.4
#: An adaptive tree comes within this share of its budget, or else has at least this share of the lossless tree's cells.
_LEAST_OF_BUDGET, _LEAST_OF_LOSSLESS = 0.85, 0.1
_ADVICE = "choose a smaller preset or a lower cap, or set --memory to what is free"


def base_bytes(is_tilted: bool | None) -> int:
    """What a process needs before any table."""
    return BASE_BYTES + (TILT_BYTES if is_tilted else 0)


def cells_within(memory: int, is_tilted: bool | None) -> float:
    """A first guess at the budget of cells that fills one process's `memory`."""
    return (memory - base_bytes(is_tilted)) / BYTES_PER_CELL


def memory_needed(plan: Plan, threads: int, subgames: list[int] | None = None, holds_file: bool = True) -> int:
    """Peak bytes for one process to train, measure and save `subgames`, or all of them."""
    held = slice(None) if subgames is None else subgames
    finishing = _FINISHING_BYTES_PER_CELL * np.sort(plan.cells[held])[-threads:].sum()
    file_bytes = FILE_BYTES_PER_CELL * plan.cells.sum() if holds_file else 0
    return int(base_bytes(plan.layout.buckets.is_tilted) + plan.state_bytes[held].sum() + finishing + file_bytes)


def memory_to_fit(cells: float) -> int:
    """Peak bytes to fit the tables of a tilted tree, once its training has ended."""
    return int(base_bytes(True) + _FIT_BYTES_PER_CELL * cells)


def check_fit(cells: int, allowed: int | None) -> None:
    needed, room = memory_to_fit(cells), min(memory_available(), allowed or math.inf)
    if needed > room:
        raise BadugiError(
            f"fitting the tables needs {gigabytes(needed)} of memory in this process, which may have "
            f"{gigabytes(room)}; --no-fit-tables leaves that out, and plays real cards alike",
            "too_little_memory_to_fit",
            needed_bytes=needed,
            free_bytes=int(room),
        )


def memory_available() -> int:
    """Bytes that this process could grow to: free memory, a container's limit and its own address-space limit."""
    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available, *_container_room(Path("/sys/fs/cgroup"), Path("/proc/self/cgroup"))]
    if hasattr(process, "rlimit") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
        room.append(limit - used.vms)
    return int(min(room)) + min(used.rss, BASE_BYTES)


def check_memory(needed: int, available: int) -> None:
    if needed > available:
        raise BadugiError(
            f"this solve needs {gigabytes(needed)} of memory, and this machine has {gigabytes(available)} to give; "
            f"{_ADVICE}",
            "too_little_memory",
            needed_bytes=int(needed),
            free_bytes=int(available),
        )


def check_budget(start: PublicState, cells: float) -> None:
    """Refuse an adaptive tree that is plainly too large for this machine, since even shaping it could take minutes."""
    least = _LEAST_OF_BUDGET * cells * _LEAST_BYTES_PER_CELL
    available = memory_available()
    if least > available:
        lossless = float(uniform_plan(start, Abstraction.lossless()).cells.sum())
        least = min(least, _LEAST_OF_LOSSLESS * lossless * _LEAST_BYTES_PER_CELL)
    if least > available:
        raise BadugiError(
            f"this solve needs over {gigabytes(least)} of memory, and this machine has {gigabytes(available)} to give; "
            f"{_ADVICE}",
            "far_too_little_memory",
            least_bytes=int(least),
            free_bytes=int(available),
        )


def gigabytes(n_bytes: float) -> str:
    return f"{n_bytes / 1e9:,.{1 if n_bytes >= 1e10 else 2}f} GB"


def _container_room(root: Path, membership: Path) -> Iterator[int]:
    """What each control group above this process has left. Cached files count as free, since they give way."""
    try:
        entries = [line.split(":", 2) for line in membership.read_text().splitlines()]
    except OSError:
        return
    for _, controllers, name in entries:
        if controllers and "memory" not in controllers.split(","):
            continue
        files = ("memory.limit_in_bytes", "memory.usage_in_bytes") if controllers else ("memory.max", "memory.current")
        group = Path(name.lstrip("/"))
        for folder in (root / ("memory" if controllers else "") / part for part in (group, *group.parents)):
            try:
                limit, used = (int((folder / file).read_text()) for file in files)
                statistics = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
            except (OSError, ValueError):  # no such group in this view, or a limit of "max"
                continue
            prefix = "total_" if controllers else ""
            yield limit - used + sum(int(statistics.get(f"{prefix}{kind}_file", 0)) for kind in ("active", "inactive"))
