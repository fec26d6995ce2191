"""Two threads in one process against two one-thread Dask workers, on the same tree for the same iterations."""

import contextlib
import logging
import time
import zlib
from dataclasses import dataclass, replace
from importlib.util import find_spec

from badugi_abstractions.abstraction import Abstraction
from badugi_abstractions.shaping import Plan
from badugi_game.public_state import PublicState
from badugi_game.rules import Rules
from badugi_solver.cluster.backend import connect
from badugi_solver.training.backends import Backend, LocalBackend
from badugi_solver.training.memory import gigabytes
from badugi_solver.training.planning import make_plan, pilot_plan, refine_plan
from badugi_solver.training.problem import Problem
from badugi_solver.training.settings import PRESETS, Settings
from badugi_solver.training.trainer import Trainer
from benchmarks.tools import Skipped, cells_of, in_fresh_process, peak_bytes

_PRESET = "standard"


@dataclass(frozen=True)
class _Side:
    seconds_per_iteration: float
    measuring_seconds: float
    outcome: tuple[int, tuple[float, float]]  # the trunk's checksum, and the best responses
    peak_bytes: int
    worker_peak_bytes: tuple[int, ...] = ()


def run(quick: bool) -> str:
    """A Markdown section. Each side runs in fresh processes, so that its peak memory is its own."""
    if not find_spec("distributed"):
        raise Skipped("Dask is not installed")
    problem = Problem.dealt(PublicState.start(Rules(cap=2) if quick else Rules()))
    settings = Settings(preset=_PRESET, abstraction=Abstraction.adaptive(1) if quick else None, threads=2, levels=1)
    iterations = 10 if quick else 60
    plan = in_fresh_process(_plan, problem, settings)
    local = in_fresh_process(_on_threads, problem, plan, iterations)
    spread = in_fresh_process(_on_workers, problem, plan, iterations)
    cells, ratio = cells_of(plan), spread.seconds_per_iteration / local.seconds_per_iteration
    workers = " and ".join(f"{gigabytes(peak)} ({peak / local.peak_bytes:.0%})" for peak in spread.worker_peak_bytes)
    tree = "The smallest tree at cap 2" if quick else f"The `{_PRESET}` preset's tree without levels"
    return f"""{tree}: {cells:,} cells in {len(plan.shapes)} subgames, {iterations} iterations, with Dask on 127.0.0.1.

| | two threads | two one-thread workers |
| --- | --- | --- |
| an iteration | {1000 * local.seconds_per_iteration:.0f} ms | {1000 * spread.seconds_per_iteration:.0f} ms |
| the best response | {local.measuring_seconds:.1f} s | {spread.measuring_seconds:.1f} s |
| peak memory, solving process | {gigabytes(local.peak_bytes)} | {gigabytes(spread.peak_bytes)}, with the scheduler |
| peak memory, each worker | | {workers} |

The workers take {ratio:.2f} times as long.
The trunk's regrets and the best responses are {"identical" if local.outcome == spread.outcome else "DIFFERENT"}.
A local thread trains {cells / local.seconds_per_iteration / 2e6:,.0f} million cells a second.
"""


def _plan(problem: Problem, settings: Settings) -> Plan:
    backend = LocalBackend(settings.threads)
    guessed = make_plan(problem, settings, backend)
    pilot = pilot_plan(problem, settings, guessed)
    return refine_plan(problem, settings, backend, pilot, lambda: None) if pilot else guessed


def _on_threads(problem: Problem, plan: Plan, iterations: int) -> _Side:
    return _train(LocalBackend(2), problem, plan, iterations)


def _on_workers(problem: Problem, plan: Plan, iterations: int) -> _Side:
    from distributed import Client, LocalCluster

    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.CRITICAL,  # a worker that is shut down in mid-heartbeat logs a traceback
        ) as cluster,
        Client(cluster, set_as_default=False, direct_to_workers=True) as client,
        connect(client) as backend,
    ):
        side = _train(backend, problem, plan, iterations)
        return replace(side, worker_peak_bytes=tuple(client.run(peak_bytes).values()))


def _train(backend: Backend, problem: Problem, plan: Plan, iterations: int) -> _Side:
    backend.check(plan, None)
    with contextlib.closing(backend.allocate(plan, (), None)) as runner:
        trainer = Trainer(problem, plan.layout, runner, PRESETS[_PRESET].patience)
        began = time.perf_counter()
        for _ in range(iterations):
            trainer.iterate()
        trained = time.perf_counter()
        measured = trainer.measure(PRESETS[_PRESET].rounding)
        outcome = (zlib.crc32(trainer.trunk.state.data), measured.best_response_mbb)
        return _Side((trained - began) / iterations, time.perf_counter() - trained, outcome, peak_bytes())
