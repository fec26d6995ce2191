"""Two threads in one process against two one-thread Dask workers, on the same tree for the same iterations."""

import contextlib
import logging
import multiprocessing
import sys
import time
import zlib
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from abstractions.abstraction import Abstraction
from abstractions.shaping import Plan
from game.public_state import PublicState
from game.rules import Rules
from solver.cluster.host import connect
from solver.training.hosts import Host, ThisMachine
from solver.training.memory import gigabytes
from solver.training.planning import make_plan, pilot_plan, refine_plan
from solver.training.problem import Problem
from solver.training.settings import PRESETS, Settings
from solver.training.trainer import Trainer

_PRESET = "standard"
_MOST_TIME_RATIO = 1.15

Result = TypeVar("Result")


@dataclass(frozen=True)
class _Side:
    seconds_per_iteration: float
    measuring_seconds: float
    outcome: tuple[int, tuple[float, float]]  # the trunk's checksum, and the best responses
    peak_bytes: int
    worker_peak_bytes: tuple[int, ...] = ()


def run(quick: bool) -> str:
    """A Markdown section. Each side runs in fresh processes, so that its peak memory is its own."""
    problem = Problem.dealt(PublicState.start(Rules(cap=2) if quick else Rules()))
    settings = Settings(preset=_PRESET, abstraction=Abstraction.adaptive(1) if quick else None, threads=2)
    iterations = 10 if quick else 60
    plan = _in_fresh_process(_plan, problem, settings)
    local = _in_fresh_process(_on_threads, problem, plan, iterations)
    spread = _in_fresh_process(_on_workers, problem, plan, iterations)
    cells, ratio = int(plan.cells.sum()), spread.seconds_per_iteration / local.seconds_per_iteration
    workers = " and ".join(f"{gigabytes(peak)} ({peak / local.peak_bytes:.0%})" for peak in spread.worker_peak_bytes)
    verdict = f"The aim of at most {_MOST_TIME_RATIO} is {'met' if ratio <= _MOST_TIME_RATIO else 'missed'}."
    tree = "The smallest tree at cap 2" if quick else f"The `{_PRESET}` preset's tree"
    return f"""## Two threads against two workers

{tree}: {cells:,} cells in {len(plan.shapes)} subgames, {iterations} iterations, everything on 127.0.0.1.

| | two threads | two one-thread workers |
| --- | --- | --- |
| an iteration | {1000 * local.seconds_per_iteration:.0f} ms | {1000 * spread.seconds_per_iteration:.0f} ms |
| the best response | {local.measuring_seconds:.1f} s | {spread.measuring_seconds:.1f} s |
| peak memory, solving process | {gigabytes(local.peak_bytes)} | {gigabytes(spread.peak_bytes)}, with the scheduler |
| peak memory, each worker | | {workers} |

The workers take {ratio:.2f} times as long. {"No aim is set for so small a tree." if quick else verdict}
The trunk's regrets and the best responses are {"identical" if local.outcome == spread.outcome else "DIFFERENT"}.
A local thread trains {cells / local.seconds_per_iteration / 2e6:,.0f} million cells a second.
"""


def _in_fresh_process(work: Callable[..., Result], *arguments: Any) -> Result:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def _plan(problem: Problem, settings: Settings) -> Plan:
    host = ThisMachine(settings.threads)
    guessed = make_plan(problem, settings, host)
    pilot = pilot_plan(problem, settings, guessed)
    return refine_plan(problem, settings, host, pilot, lambda: None) if pilot else guessed


def _on_threads(problem: Problem, plan: Plan, iterations: int) -> _Side:
    return _train(ThisMachine(2), problem, plan, iterations)


def _on_workers(problem: Problem, plan: Plan, iterations: int) -> _Side:
    from distributed import Client, LocalCluster

    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.ERROR,
        ) as cluster,
        Client(cluster, set_as_default=False, direct_to_workers=True) as client,
        connect(client) as host,
    ):
        side = _train(host, problem, plan, iterations)
        return replace(side, worker_peak_bytes=tuple(client.run(_peak_bytes).values()))


def _train(host: Host, problem: Problem, plan: Plan, iterations: int) -> _Side:
    host.check(plan, None)
    with contextlib.closing(host.hire(plan, (), None)) as workforce:
        trainer = Trainer(problem, plan.layout, workforce, PRESETS[_PRESET].patience)
        began = time.perf_counter()
        for _ in range(iterations):
            trainer.iterate()
        trained = time.perf_counter()
        measured = trainer.measure(PRESETS[_PRESET].rounding)
        outcome = (zlib.crc32(trainer.trunk.state.data), measured.best_response_mbb)
        return _Side((trained - began) / iterations, time.perf_counter() - trained, outcome, _peak_bytes())


def _peak_bytes() -> int:
    if sys.platform == "linux":  # where getrusage would count the parent's peak too
        return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


if __name__ == "__main__":
    print(run(quick="--quick" in sys.argv))
