"""Two threads in one process against two one-thread Dask workers, on the same tree for the same iterations."""

import contextlib
import logging
import multiprocessing
import time
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
import psutil

from badugi_abstractions.abstraction import Abstraction
from badugi_abstractions.shaping import Plan
from badugi_game.public_state import PublicState
from badugi_game.rules import Rules
from badugi_game.values import Vector
from badugi_solver.cluster.actors import Actors
from badugi_solver.cluster.backend import connect
from badugi_solver.training.backends import Backend, LocalBackend
from badugi_solver.training.memory import gigabytes
from badugi_solver.training.planning import make_plan, pilot_plan, refine_plan
from badugi_solver.training.problem import Problem
from badugi_solver.training.settings import Settings
from badugi_solver.training.trainer import Trainer
from benchmarks.tools import Skipped, in_fresh_process, peak_bytes, say, table

#: Each kind of solve: its levels, the iterations that let lazy updates and the balance settle, those then timed, and
#: those of a turn. The sides take turns, since the machine's speed drifts by more than they differ.
_SOLVES = {"default, with a tilt": (None, 40, 48, 4), "`--levels 1`": (1, 80, 220, 20)}
#: As docs/cluster.md advises for a scheduler that shares its cores with the workers.
_QUIET_DASK = {"distributed.admin.tick.interval": "1s", "distributed.worker.profile.enabled": False}

_Outcome = tuple[int, tuple[float, float]]  # the trunk's checksum, and the best responses


@dataclass(frozen=True)
class _Job:
    problem: Problem
    settings: Settings
    plan: Plan
    settling: int
    timed: int
    turn: int


@dataclass(frozen=True)
class _Side:
    settling_seconds: float
    iteration_seconds: float
    busy_seconds: float  # of an iteration: the slower worker's, in each pass
    measuring_seconds: float
    outcome: _Outcome
    peak_bytes: int
    worker_peak_bytes: tuple[int, ...] = ()


def run(quick: bool) -> str:
    """A Markdown section."""
    if not find_spec("distributed"):
        raise Skipped("Dask is not installed")
    problem, columns = Problem.dealt(PublicState.start(Rules(cap=2) if quick else Rules())), []
    for name, (levels, *iterations) in _SOLVES.items():
        say(name)
        abstraction = Abstraction.adaptive(1) if quick else None
        settings = Settings(preset="standard", abstraction=abstraction, threads=2, levels=levels)
        settings = settings.for_game(problem.start)
        plan = in_fresh_process(_plan, problem, settings)
        job = _Job(problem, settings, plan, *((4, 4, 2) if quick else iterations))
        columns.append(_figures(job, *_in_turns(job)))
    rows = [(label, *(column[label] for column in columns)) for label in columns[0]]
    trees = "The smallest trees at cap 2" if quick else "The `standard` preset's trees"
    return f"""{trees}, with Dask on 127.0.0.1 and its scheduler in the solving process,
[quietened](cluster.md#overhead).
A pair of figures is for two threads, and then for two one-thread workers. The two take turns of a few seconds,
and the idle side's processes are suspended.

{table(("", *_SOLVES), rows)}
"""


def _figures(job: _Job, local: _Side, spread: _Side) -> dict[str, str]:
    def pair(figure: Callable[[_Side], str]) -> str:
        return f"{figure(local)}; {figure(spread)}"

    return {
        "cells": f"{job.plan.total_cells:,} in {len(job.plan.shapes)} subgames",
        "iterations timed": f"{job.settling + 1} to {job.settling + job.timed}",
        "an iteration": pair(lambda side: f"{1000 * side.iteration_seconds:.0f} ms"),
        "of that, the slower worker trains for": f"{1000 * spread.busy_seconds:.0f} ms",
        "**the workers' time over the threads'**": f"**{spread.iteration_seconds / local.iteration_seconds:.2f}**",
        "the same in the earlier iterations": f"{spread.settling_seconds / local.settling_seconds:.2f}",
        "the best response": pair(lambda side: f"{side.measuring_seconds:.1f} s"),
        "peak memory, solving process": pair(lambda side: gigabytes(side.peak_bytes)),
        "peak memory, each worker": " and ".join(map(gigabytes, spread.worker_peak_bytes)),
        "the trunk's state and the best responses": "identical" if local.outcome == spread.outcome else "DIFFERENT",
    }


def _plan(problem: Problem, settings: Settings) -> Plan:
    backend = LocalBackend(settings.threads)
    guessed = make_plan(problem, settings, backend)
    pilot = pilot_plan(problem, settings, guessed)
    return refine_plan(problem, settings, backend, pilot, lambda: None) if pilot else guessed


def _in_turns(job: _Job) -> list[_Side]:
    """The threads' side, and the workers'. While one trains, every process of the other is suspended."""
    with _started(_on_threads, job) as threads, _started(_on_workers, job) as workers:

        def clocks_over(iterations: int) -> Vector:
            """(sides, 2): the seconds in all, and those of the slower worker."""
            clocks = np.zeros((2, 2))
            for _ in range(iterations // job.turn):
                for row, (active, idle) in zip(clocks, [(threads, workers), (workers, threads)], strict=True):
                    with idle.suspended():
                        row += active.ask(job.turn)
            return clocks

        settling, timed = clocks_over(job.settling), clocks_over(job.timed) / job.timed
        endings = [side.ask(None) for side in (threads, workers)]
    return [_Side(settling[side, 0], *timed[side], *ending) for side, ending in enumerate(endings)]


@dataclass(frozen=True)
class _Running:
    pipe: Connection
    process: psutil.Process

    def ask(self, iterations: int | None) -> Any:
        self.pipe.send(iterations)
        return self.pipe.recv()

    @contextlib.contextmanager
    def suspended(self) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            for process in (self.process, *self.process.children(recursive=True)):
                process.suspend()
                stack.callback(process.resume)
            yield


@contextlib.contextmanager
def _started(work: Callable[[_Job, Connection], None], job: _Job) -> Iterator[_Running]:
    """A fresh process, so that its peak memory is its own. It ends when its pipe is closed."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=work, args=(job, theirs))
    with theirs:
        process.start()
    try:
        ours.recv()
        yield _Running(ours, psutil.Process(process.pid))
    finally:
        ours.close()
        process.join()


def _on_threads(job: _Job, pipe: Connection) -> None:
    pipe.send(_train(LocalBackend(2), job, pipe))


def _on_workers(job: _Job, pipe: Connection) -> None:
    import dask
    from distributed import Client, LocalCluster

    with (
        dask.config.set(_QUIET_DASK),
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
        pipe.send((*_train(backend, job, pipe), tuple(client.run(peak_bytes).values())))


def _train(backend: Backend, job: _Job, pipe: Connection) -> tuple[float, _Outcome, int]:
    """Train for as many iterations as `pipe` asks, until it says None. Then the measuring's seconds and outcome, and
    the peak memory."""
    backend.check(job.plan, None)
    with contextlib.closing(backend.allocate(job.plan, (), None)) as runner:
        trainer = Trainer(job.problem, job.plan.layout, runner, job.settings.defaults.patience)

        def clocks() -> Vector:
            return np.array(
                [time.perf_counter(), runner.balancer.training_seconds if isinstance(runner, Actors) else 0]
            )

        pipe.send(None)
        for iterations in iter(pipe.recv, None):
            before = clocks()
            for _ in range(iterations):
                trainer.iterate()
            pipe.send(clocks() - before)
        began, measured = time.perf_counter(), trainer.measure(job.settings.rounding)
        outcome = zlib.crc32(trainer.trunk.state.data), measured.best_response_mbb
        return time.perf_counter() - began, outcome, peak_bytes()
