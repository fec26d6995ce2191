"""What the benchmarks share."""

import contextlib
import multiprocessing
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import psutil

from badugi_abstractions.shaping import Plan
from badugi_game.rules import mean_of_seats
from badugi_solver.evaluation.exploitability import evs_below, root_evs_mbb
from badugi_solver.evaluation.walk import View
from badugi_solver.strategy.policy import Policy
from badugi_solver.training.problem import Problem
from badugi_solver.training.shard import Shard
from badugi_solver.training.trainer import Trainer

Result = TypeVar("Result")


class Skipped(Exception):
    """A benchmark cannot run here. The message says why."""


def in_fresh_process(work: Callable[..., Result], *arguments: Any) -> Result:
    """Nothing is cached there, its peak memory is its own, and a crash stays inside it."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def peak_bytes() -> int:
    """The most memory that this process has held."""
    # On Linux getrusage also counts what the parent held when it started this process.
    if sys.platform == "linux":
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


@contextlib.contextmanager
def training(problem: Problem, plan: Plan, patience: float, threads: int) -> Iterator[tuple[Trainer, Shard]]:
    with contextlib.closing(Shard(plan.layout, dict(enumerate(plan.shapes)), (), threads)) as shard:
        yield Trainer(problem, plan.layout, shard, patience), shard


def exploitability_mbb(policy: Policy, max_draws: tuple[int, int] = (4, 4), threads: int | None = None) -> float:
    return mean_of_seats(best_responses_mbb(policy, max_draws, threads))


def best_responses_mbb(policy: Policy, max_draws: tuple[int, int] = (4, 4), threads: int | None = None) -> list[float]:
    """`max_draws` holds each seat's responder to fewer cards, as in a game exported with small draws."""
    views = [View(seat, best_from=0, max_draw=most) for seat, most in enumerate(max_draws)]
    return root_evs_mbb(policy, views, evs_below(policy, views, threads))


def cells_of(plan: Plan) -> int:
    return plan.layout.trunk.n_cells + int(plan.cells.sum())


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (headings, ["---"] * len(headings), *rows))


def millions(count: float) -> str:
    return f"{count / 1e6:,.{1 if count < 1e7 else 0}f}M"


def say(message: str) -> None:
    print(f"  {message}", file=sys.stderr, flush=True)
