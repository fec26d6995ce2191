"""What a solve would need, worked out without solving or allocating its tables."""

import heapq
import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from badugi.solving.solves import prepare_solve
from badugi_abstractions.abstraction import Abstraction
from badugi_abstractions.shaping import Plan, uniform_plan
from badugi_game.errors import BadugiError, check_whole
from badugi_game.notation.typed_text import count_of
from badugi_solver.cluster.balance import Assignment, Worker, coordinator_bytes, share_out
from badugi_solver.threads import thread_count
from badugi_solver.training.backends import LocalBackend
from badugi_solver.training.fitting import FIT_ITERATIONS
from badugi_solver.training.memory import cells_within, gigabytes, memory_available, memory_needed, memory_to_fit
from badugi_solver.training.planning import abstraction_of, make_plan, recipe_of
from badugi_solver.training.problem import Problem
from badugi_solver.training.settings import Settings

#: Cells trained for one iteration by one thread in a second, on the standard preset. See benchmarks/cluster.py.
CELLS_PER_THREAD_SECOND = 800_000_000
#: With levels, more of a tree's cells lie on busy lines, which are visited in every iteration.
CELLS_PER_THREAD_SECOND_WITH_LEVELS = 350_000_000
#: With a tilt, in cells as its budget counts them.
CELLS_PER_THREAD_SECOND_WITH_TILT = 200_000_000
MAX_WORKERS = 100_000
#: Shaping an adaptive tree takes time and memory, so a larger one is scaled up from one of this many cells, or with
#: levels from one of twice as many, which has about as many lines.
_LARGEST_SHAPED = 300_000_000
#: A larger tree has wider rows as well as more of them, so its shape grows only with this power of its cells.
_SHAPE_GROWTH = 0.75


@dataclass(frozen=True)
class Sizing:
    """A solve's needs. Memory is in bytes. `seconds` is an estimate, of training alone."""

    abstraction: str
    cells: int
    subgames: int
    largest_subgame_cells: int
    #: Whether the figures are scaled up from a smaller adaptive tree, rather than counted.
    extrapolated: bool
    #: Those that get a subgame, or None on one machine without Dask.
    workers: int | None
    threads: int  # of all workers together
    memory_per_worker: int  # the largest; on one machine, the whole need
    coordinator_memory: int | None
    checkpoint_bytes: int
    iterations: int
    seconds: float
    cells_per_thread_second: int
    #: Whether the memory is there. None for workers that are only a number, with no `memory` given.
    fits: bool | None
    notes: tuple[str, ...]
    levels: int = 1  # the most, on the busiest lines
    tilt: bool = False
    fit_tables: bool = False  # which the memory includes, and the time does not

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "notes": list(self.notes)}

    def __str__(self) -> str:
        memory, threads = gigabytes(self.memory_per_worker), count_of(self.threads, "thread")
        if self.workers is not None and self.coordinator_memory is not None:
            memory += f" per worker, and {gigabytes(self.coordinator_memory)} in the solving process"
            threads = f"{count_of(self.workers, 'worker')}, {threads} in all"
        levels = f", up to {self.levels} levels{' and a tilt' if self.tilt else ''}" if self.levels > 1 else ""
        rows = {
            "Abstraction": self.abstraction + levels,
            "Cells": f"{self.cells:,} in {count_of(self.subgames, 'subgame')}; the largest has "
            f"{self.largest_subgame_cells:,}",
            "Runs on": threads,
            "Memory": memory,
            "Checkpoint": f"{gigabytes(self.checkpoint_bytes)} of disk, and twice that while one replaces another",
            "Estimated time": f"{_duration(self.seconds)} for {count_of(self.iterations, 'iteration')}",
        }
        rate = (
            f"The time is an estimate, from {self.cells_per_thread_second / 1e6:,.0f} million cells a second for each "
            "thread, as measured on the standard preset on a two-core machine. It leaves out the pilot solve, "
            "measuring, checkpoints and the network."
        )
        return "\n".join([*(f"{name:<16}{text}" for name, text in rows.items()), "", rate, *self.notes])


def plan(*, workers: int | None = None, client: Any = None, callback: object = None, **options: Any) -> Sizing:
    """The cells, memory and estimated time of `badugi.solve` with the same keywords, without solving.

    `workers` plans for that many Dask workers of `threads` threads each, and `client` for the workers that a cluster
    has now. `memory` is then the limit for each process.
    """
    return plan_for(*prepare_solve(**options), workers=workers, scheduler=client)


def plan_for(problem: Problem, settings: Settings, workers: int | None = None, scheduler: Any = None) -> Sizing:
    """`scheduler` is a Dask client or an address."""
    settings = settings.for_game(problem.start)
    pool = _workers(settings, workers, scheduler)
    threads, fits_tables = thread_count(settings.threads), settings.fits_tables(on_cluster=pool is not None)

    def shares_of(tree: Plan) -> list[Assignment]:
        # Workers that are all alike are of no use beyond one to a subgame.
        return share_out(tree, pool[: workers and len(tree.cells)]) if pool else []

    def peak_bytes(tree: Plan) -> int:
        alone = max(memory_needed(tree, threads), memory_to_fit(tree.total_cells) if fits_tables else 0)
        return max((share.peak_bytes for share in shares_of(tree)), default=alone)

    tree, extrapolated = _tree(problem, settings, len(pool or [None]), peak_bytes)
    shares, needed, costs = shares_of(tree), peak_bytes(tree), tree.budget_cells
    loads = [(costs[share.subgames], share.worker.threads) for share in shares] or [(costs, threads)]
    largest, n_threads = int(costs.max(initial=0)), sum(count for _, count in loads)
    slowest = max(_busiest_thread(cells.tolist(), count) for cells, count in loads)
    rate = _rate(settings)
    seconds_each = float(tree.layout.trunk.n_cells + slowest) / rate
    iterations, notes = _iterations(settings, seconds_each)

    coordinator = None if pool is None else coordinator_bytes(tree, writes_to_disk=True)
    if fits_tables:
        notes.append(f"Fitting the tables follows, for about {_duration(_fit_seconds(tree, threads))}.")
        if coordinator is not None:
            coordinator = max(coordinator, memory_to_fit(tree.total_cells))

    limits = [(needed, settings.memory, "the memory allowed is")] if settings.memory else []
    if pool is None:
        limits.append((needed, memory_available(), "this machine has"))
    elif scheduler is not None:
        limits += [(s.peak_bytes, int(s.worker.room), f"worker {s.worker.address} has") for s in shares]
    short = [f"{whose} {gigabytes(room)}" for need, room, whose in limits if need > room]
    if short:
        notes.append(f"The solve would be refused: {short[0]}.")
    if extrapolated:
        notes.append("The sizes are scaled up from a smaller tree. The solve stops short if it can use no more detail.")
    if pool and len(shares) < len(pool):
        notes.append(f"Only {len(shares):,} of the {len(pool):,} workers get a subgame.")
    if largest and largest == slowest and n_threads > 1:
        notes.append(
            "The largest subgame limits the spread: it runs on one thread, so more than about "
            f"{count_of(math.ceil(costs.sum() / largest), 'thread')} in all would be no faster."
        )
    return Sizing(
        abstraction=recipe_of(problem, settings)["abstraction"],
        cells=tree.total_cells,
        subgames=len(tree.cells),
        largest_subgame_cells=int(tree.cells.max(initial=0)),
        extrapolated=extrapolated,
        workers=None if pool is None else len(shares),
        threads=n_threads,
        memory_per_worker=needed,
        coordinator_memory=coordinator,
        checkpoint_bytes=8 * tree.layout.trunk.n_cells + int(tree.state_bytes.sum()),
        iterations=iterations,
        seconds=iterations * seconds_each,
        cells_per_thread_second=rate,
        fits=not short if limits else None,
        notes=tuple(notes),
        levels=settings.n_levels,
        tilt=bool(settings.tilt),
        fit_tables=fits_tables,
    )


def _fit_seconds(tree: Plan, threads: int) -> float:
    """Each seat has a solve with levels."""
    return 2 * FIT_ITERATIONS * _busiest_thread(tree.cells.tolist(), threads) / CELLS_PER_THREAD_SECOND_WITH_LEVELS


def _rate(settings: Settings) -> int:
    if settings.tilt:
        return CELLS_PER_THREAD_SECOND_WITH_TILT
    return CELLS_PER_THREAD_SECOND_WITH_LEVELS if settings.n_levels > 1 else CELLS_PER_THREAD_SECOND


def _workers(settings: Settings, workers: int | None, scheduler: Any) -> list[Worker] | None:
    if scheduler is not None:
        if workers is not None:
            raise BadugiError(
                "plan either for a number of workers or for a scheduler's, not both", "workers_and_scheduler"
            )
        from badugi_solver.cluster.backend import connect

        with connect(scheduler) as cluster:
            return cluster.workers
    if workers is None:
        return None
    workers = check_whole("workers", workers, 1, MAX_WORKERS)
    return [Worker("planned", thread_count(settings.threads))] * workers


def _tree(
    problem: Problem, settings: Settings, n_processes: int, peak_bytes: Callable[[Plan], int]
) -> tuple[Plan, bool]:
    """The tree or a stand-in of its size, and whether it is a stand-in."""

    def shaped(abstraction: Abstraction) -> Plan:
        return make_plan(problem, replace(settings, abstraction=abstraction, memory=None), LocalBackend(1))

    abstraction = abstraction_of(problem, settings)
    memory = None if settings.abstraction else settings.memory
    if abstraction.cells is None:
        return shaped(abstraction), False
    budget = max(1, int(n_processes * cells_within(memory, settings.tilt))) if memory else abstraction.cells
    largest_shaped = _LARGEST_SHAPED * (2 if settings.n_levels > 1 else 1)
    if budget <= largest_shaped and not memory:
        return shaped(abstraction), False
    # With a memory limit, start below it and grow.
    first_budget = max(1, min(largest_shaped, int(0.8 * budget) if memory else budget))
    small = shaped(Abstraction.adaptive(first_budget))
    if small.budget_cells.sum() < 0.8 * first_budget:  # the game has no use for more
        return small, False
    lossless = uniform_plan(problem.start, Abstraction.lossless(), model=small.layout.buckets.model)

    def within_limit(tree: Plan) -> bool:
        return peak_bytes(tree) <= memory if memory else tree.budget_cells.sum() <= budget

    low, high = 0.0, math.log(lossless.cells.max() / small.cells.min())
    for _ in range(16):
        middle = (low + high) / 2
        low, high = (middle, high) if within_limit(_scaled(small, math.exp(middle), lossless)) else (low, middle)
    return (_scaled(small, math.exp(low), lossless), True) if low else (small, False)


def _scaled(small: Plan, factor: float, lossless: Plan) -> Plan:
    """`small` with every subgame grown, to at most its lossless size. Only the shapes' lengths mean anything.

    Rarer draws join the tree as it grows. They start as large as its smallest subgame.
    """
    n_more = min(len(lossless.cells), round(len(small.cells) * factor ** (1 / 3))) - len(small.cells)
    source = np.append(np.arange(len(small.cells)), np.full(n_more, small.cells.argmin()))
    cells = np.minimum(small.cells[source] * factor, lossless.cells.max())
    slots = np.minimum(small.slots[source] * factor, lossless.slots.max())
    trained, tilted = (
        None if sizes is None else (cells * (sizes / small.cells)[source]).astype(np.int64)
        for sizes in (small.trained, small.tilted)
    )
    lengths = np.array([len(small.shapes[index]) for index in source]) * factor**_SHAPE_GROWTH
    shapes = [lossless.shapes[0][: int(length)] for length in lengths]
    return Plan(small.layout, shapes, cells.astype(np.int64), slots.astype(np.int64), trained, tilted)


def _busiest_thread(cells: list[int], threads: int) -> int:
    """A subgame runs on one thread, the largest first, and a pass waits for the last."""
    loads = [0] * threads
    for size in sorted(cells, reverse=True):
        heapq.heapreplace(loads, loads[0] + size)
    return max(loads)


def _iterations(settings: Settings, seconds_each: float) -> tuple[int, list[str]]:
    limits = [settings.last_iteration, settings.seconds and math.ceil(settings.seconds / seconds_each)]
    iterations = min((int(limit) for limit in limits if limit), default=settings.defaults.iterations)
    if settings.target_mbb is None:
        return iterations, []
    return iterations, ["How many iterations the target takes cannot be known in advance."]


def _duration(seconds: float) -> str:
    """
    >>> _duration(0.2), _duration(100), _duration(5400), _duration(1e6)
    ('under a second', '100 seconds', '90 minutes', '12 days')
    """
    for unit, size in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.{int(seconds < 10 * size)}f} {unit}s"
    return count_of(round(seconds), "second") if seconds >= 1 else "under a second"
