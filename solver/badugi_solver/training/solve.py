"""A whole solve: check, plan, train, measure, checkpoint and write."""

import contextlib
import io
import os
import shutil
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from badugi_abstractions.shaping import Plan
from badugi_game.errors import BadugiError
from badugi_solver.files import KeptElsewhere, cannot_write, check_writable, kept_elsewhere, sole_writer
from badugi_solver.progress import bar, say, warn
from badugi_solver.strategy.chunks import describe_game
from badugi_solver.strategy.container import Chunk, Container, Writer
from badugi_solver.strategy.file import STRATEGY_FORMAT, SolveRecord, StrategyFile, format_for
from badugi_solver.strategy.stored_locks import lock_data
from badugi_solver.training import planning
from badugi_solver.training.backends import Backend, LocalBackend, WorkerLost
from badugi_solver.training.checkpoint import Checkpoint, Checkpoints, SolveProgress, recorded_solve
from badugi_solver.training.fitting import fit_tables
from badugi_solver.training.frequencies import tilt_under
from badugi_solver.training.interrupts import StopRequest, passing_signals_on, stop_on_signals
from badugi_solver.training.measuring import Measurement
from badugi_solver.training.memory import (
    FILE_BYTES_PER_CELL,
    cells_within,
    check_budget,
    check_fit,
    gigabytes,
    memory_to_fit,
)
from badugi_solver.training.output import EarlierResult, write_to_temporary_folder, write_when_there_is_room
from badugi_solver.training.problem import Problem
from badugi_solver.training.settings import Settings
from badugi_solver.training.stopping import errors_of, free_seat, limit_reached, measures_at
from badugi_solver.training.trainer import Trainer

#: Called after every iteration. Returning True stops the solve as an interrupt does.
Callback = Callable[[SolveProgress], bool | None]

_MAX_RECOVERIES = 20


def solve(
    problem: Problem,
    settings: Settings,
    callback: Callback | None = None,
    backend: Backend | None = None,
    stop: StopRequest | None = None,
) -> StrategyFile:
    """Returns the strategy, measured as stored. Whatever can be refused is refused before training starts.

    `stop` tells the caller afterwards which signal, if any, arrived. Without it, the signal is passed on at the end.
    """
    if settings.target_mbb is not None and problem.locks and free_seat(problem.locks) is None:
        raise BadugiError(
            "with locks on both seats every measure counts their leaks, so a target has no meaning; "
            "give --iterations or --time",
            "target_with_both_locked",
        )
    settings = settled(problem, settings)
    with passing_signals_on(stop) as request:
        run = _Run(problem, settings, callback, backend or LocalBackend(settings.threads), request)
        if settings.output is None:
            return run.run()
        check_writable(settings.output, overwrite=True)
        with sole_writer(settings.output):
            return run.run()


def settled(problem: Problem, settings: Settings) -> Settings:
    """With `levels` and `tilt` decided: as given, or else as in the solve to resume, or else by default.

    What is recorded and cannot go with the rest is left out, so that the solve is refused as being another one.
    """
    settings = replace(settings, tilt=tilt_under(problem.locks, settings.tilt))
    recorded = recorded_solve(settings.output, not settings.force) if settings.resume and settings.output else None
    if not recorded:
        return settings.for_game(problem.start)
    buckets, recipe = recorded
    if settings.levels is None and (buckets.model.n_levels > 1 or not settings.tilt):
        settings = replace(settings, levels=buckets.model.n_levels)
    if settings.tilt is None and settings.n_levels > 1 and problem.start.round == 0:
        settings = replace(settings, tilt=buckets.is_tilted)
    return settings.for_game(problem.start).as_begun(problem.start, recipe.get("abstraction"))


class _Run:
    def __init__(
        self, problem: Problem, settings: Settings, callback: Callback | None, backend: Backend, stop: StopRequest
    ) -> None:
        self.problem, self.settings, self.callback, self.backend = problem, settings, callback, backend
        self.preset, self.recipe = settings.defaults, planning.recipe_of(problem, settings)
        self.checkpoints = Checkpoints(settings.output, problem, self.recipe) if settings.output else None
        self.latest: Checkpoint | None = None
        self.earlier: EarlierResult | None = None
        self.progress, self.stop = SolveProgress(), stop
        self.free_seat = free_seat(problem.locks)
        self.fits_tables = settings.fits_tables(on_cluster=not isinstance(backend, LocalBackend))
        self.packed: tuple[Measurement, dict[str, Chunk]] | None = None  # of the present iteration

    def run(self) -> StrategyFile:
        if finished := self._already_finished():
            if not self.fits_tables or finished.record.is_fitted:
                say(f"{self.settings.output} is already finished.", self.settings.progress)
                return finished
            check_fit(finished.record.cells, self.settings.memory)
            with stop_on_signals(self.stop):
                return self._fitted(finished)
        self.latest = self._checkpoint_to_resume()
        plan = self.latest.plan if self.latest else self._first_plan()
        self._check(plan)
        with stop_on_signals(self.stop):
            if not self.latest:
                plan = self._refined(plan)
            strategy = self._trained(plan)
            return self._fitted(strategy) if self.fits_tables and not self.stop.requested else strategy

    def _trained(self, plan: Plan) -> StrategyFile:
        fresh, recoveries = self.progress, 0
        while True:
            self.progress = self.latest.progress if self.latest else fresh
            try:
                return self._train_and_write(plan)
            except WorkerLost as lost:
                recoveries += 1
                self._prepare_recovery(plan, lost, recoveries)

    def _fitted(self, strategy: StrategyFile) -> StrategyFile:
        """`strategy` is already saved, so a fit needs no checkpoint, and loses nothing else if it is cut short."""
        output = self.settings.output
        self.earlier = EarlierResult.at(output, self.checkpoints) if output and self.checkpoints else None
        fitted = fit_tables(strategy, self.settings, lambda: self.stop.requested)
        if fitted and output:
            strategy.container.close()
            data = fitted.container.data
            try:
                write_when_there_is_room(output, lambda stream: stream.write(data), self._may_replace, self.stop)
            except OSError as error:
                warn(f"{output} keeps its tables as they were before the fit; --resume fits them again")
                raise cannot_write(output, error) from error
        return fitted or strategy

    def _already_finished(self) -> StrategyFile | None:
        """A solve killed just as it ended has its result and no checkpoint."""
        settings, output = self.settings, self.settings.output
        if not (settings.resume and output and output.exists() and self.checkpoints) or self.checkpoints.exists():
            return None
        if settings.force and not self._awaits_fit(output, self.checkpoints):
            return None
        strategy = StrategyFile.open(output)
        record = strategy.record
        self.checkpoints.check_same(output, strategy.policy.root, record.settings)
        self.progress = SolveProgress(record.iterations, record.seconds, record.convergence)
        self._record(Measurement(record.best_response_mbb, record.value_mbb))
        if not limit_reached(self.progress, settings) and not (record.stopped_by == "plateau" and settings.target_mbb):
            raise BadugiError(
                f"{output} has no checkpoint to go on from (see --keep-checkpoint); --force solves it anew",
                "no_checkpoint",
                path=str(output),
            )
        self.checkpoints.remove()
        return strategy

    def _awaits_fit(self, output: Path, checkpoints: Checkpoints) -> bool:
        """Whether `output` is this solve's, and lacks only the fit. Even force then leaves its training alone."""
        if not (self.fits_tables and EarlierResult.at(output, checkpoints)):
            return False
        record = StrategyFile.open(output).record
        is_trained = limit_reached(SolveProgress(record.iterations, record.seconds), self.settings)
        return bool(is_trained) and not record.is_fitted

    def _checkpoint_to_resume(self) -> Checkpoint | None:
        settings = self.settings
        if not self.checkpoints or not settings.output:
            return None
        if settings.resume and self.checkpoints.exists():
            checkpoint = self.checkpoints.load()
            say(f"Resuming from iteration {checkpoint.progress.iteration}.", self.settings.progress)
            self.earlier = None if settings.force else EarlierResult.at(settings.output, self.checkpoints)
            if os.path.lexists(settings.output) and not (settings.force or self.earlier):
                warn(f"{settings.output} is not from this solve, so without --force the result will go beside it")
            return checkpoint
        self.checkpoints.check_unused()
        check_writable(settings.output, settings.force)
        if settings.resume:
            say("There is no checkpoint yet, so the solve starts from the beginning.", self.settings.progress)
        return None

    def _first_plan(self) -> Plan:
        settings, start = self.settings, self.problem.start
        cells: float | None = planning.abstraction_of(self.problem, settings).cells
        if settings.memory and not settings.abstraction:
            cells = cells_within(settings.memory, settings.tilt)
        if cells and isinstance(self.backend, LocalBackend):
            check_budget(start, cells)
        return planning.make_plan(self.problem, settings, self.backend)

    def _check(self, plan: Plan) -> None:
        needs = self.backend.check(plan, self.checkpoints.folder if self.checkpoints else None)
        if self.fits_tables:
            check_fit(plan.total_cells, self.settings.memory)
            needs += f"; then {gigabytes(memory_to_fit(plan.total_cells))} to fit the tables"
        say(f"About {plan.total_cells:,} cells in {len(plan.shapes)} subgames: {needs}.", self.settings.progress)
        if output := self.settings.output:
            free, file_bytes = shutil.disk_usage(output.parent).free, 2e6 + FILE_BYTES_PER_CELL * plan.total_cells
            if free < file_bytes:
                raise BadugiError(
                    f"cannot write {output}: it may take {gigabytes(file_bytes)}, and {gigabytes(free)} is free",
                    "too_little_disk",
                    path=str(output),
                    needed_bytes=int(file_bytes),
                    free_bytes=int(free),
                )
            if free < (with_checkpoints := file_bytes + 2 * plan.state_bytes.sum()):
                warn(f"checkpoints need up to {gigabytes(with_checkpoints)} of disk, and {gigabytes(free)} is free")

    def _refined(self, guessed: Plan) -> Plan:
        """The pilot's time counts as training."""
        began, pilot = time.perf_counter(), planning.pilot_plan(self.problem, self.settings, guessed)
        if not pilot:
            return guessed
        with bar("pilot", planning.PILOT_ITERATIONS, self.settings.progress) as shown:
            plan = planning.refine_plan(self.problem, self.settings, self.backend, pilot, shown.update)
        self.progress = SolveProgress(seconds=time.perf_counter() - began)
        return plan

    def _prepare_recovery(self, plan: Plan, lost: WorkerLost, recoveries: int) -> None:
        try:
            if recoveries > _MAX_RECOVERIES:
                raise BadugiError(f"that has now happened {recoveries} times", "too_many_losses", times=recoveries)
            self.backend.check(plan, self.checkpoints.folder if self.checkpoints else None)
        except BadugiError as error:
            place = f"{lost}, and the solve cannot go on"
            raise self._given_up(error.within(place, "after_worker_loss", loss=lost.code, **lost.facts)) from error
        warn(f"{lost}; going back to iteration {self.latest.progress.iteration if self.latest else 0}")

    def _train_and_write(self, plan: Plan) -> StrategyFile:
        self.packed = None
        saved, patience = (self.latest.saved, self.latest.patience) if self.latest else (None, self.preset.patience)
        with contextlib.closing(self.backend.allocate(plan, self.problem.locks, saved)) as runner:
            trainer = Trainer(self.problem, plan.layout, runner, patience, saved, self.progress.iteration)
            stopped_by = self._train(plan, trainer)
            keep = stopped_by == "interrupt" or self.settings.keep_checkpoint
            if keep:
                self._save_checkpoint(plan, trainer)
            open_written = self._write(plan, trainer, stopped_by, keep)
        strategy = open_written()  # only now, so that it is not held beside the training state
        if self.checkpoints and not keep:
            self.checkpoints.remove()
        if stopped_by == "plateau":
            _, reached = errors_of(self.progress)[-1]
            warn(
                f"the target of {self.settings.target_mbb:g} mbb/hand is out of this abstraction's reach: the solve "
                f"has levelled off at {reached:.3g}. A finer preset or more memory gets closer"
            )
        return strategy

    def _train(self, plan: Plan, trainer: Trainer) -> str:
        saved_at = time.monotonic()
        total, done = self.settings.last_iteration, self.progress.iteration
        with bar("training", total, self.settings.progress, initial=done, leave=True) as shown:
            while not (stopped_by := self._reason_to_stop()):
                if time.monotonic() - saved_at >= self.settings.checkpoint_seconds and trainer.iteration:
                    self._save_checkpoint(plan, trainer)
                    saved_at = time.monotonic()
                began, self.packed = time.perf_counter(), None
                trainer.iterate()
                seconds = self.progress.seconds + time.perf_counter() - began
                self.progress = replace(self.progress, iteration=trainer.iteration, seconds=seconds)
                shown.update()
                if measures_at(trainer.iteration, self.settings):
                    self._measure(trainer)
                if errors := errors_of(self.progress):
                    at, mbb = errors[-1]
                    name = "exploitability" if self.free_seat is None else "free seat's shortfall"
                    shown.set_postfix_str(f"{name} {mbb:.1f} mbb/hand at {at}", refresh=False)
                answer = self.callback(self.progress) if self.callback else None
                if isinstance(answer, bool | np.bool_) and answer:
                    self.stop.requested = True
        return stopped_by

    def _reason_to_stop(self) -> str | None:
        interrupted = self.stop.requested and self.progress.iteration > 0
        return limit_reached(self.progress, self.settings) or ("interrupt" if interrupted else None)

    def _measure(self, trainer: Trainer) -> None:
        settings = self.settings
        if settings.target_mbb is not None and settings.n_levels > 1 and self.problem.start.first_stage:
            # Such a spot usually ends here, and then its file needs no second measurement.
            chunks: dict[str, Chunk] = {}
            measured = trainer.measure(settings.rounding, chunks.__setitem__)
            self.packed = measured, chunks
        elif self.free_seat is not None:
            # The shortfall needs the value of self-play, which is found only on the way to a file.
            measured = trainer.measure(settings.rounding, lambda name, chunk: None)
        else:
            measured = trainer.measure(settings.rounding)
        self._record(measured)

    def _record(self, measured: Measurement) -> None:
        progress, now = self.progress, self.progress.iteration
        earlier = [point for point in progress.convergence if point[0] != now]
        shortfalls = dict(progress.shortfalls)
        if self.free_seat is not None and measured.value_mbb is not None:
            shortfalls[now] = measured.best_response_mbb[self.free_seat] - measured.value_mbb[self.free_seat]
        convergence = (*earlier, (now, progress.seconds, measured.exploitability_mbb))
        self.progress = replace(progress, convergence=convergence, shortfalls=tuple(shortfalls.items()))

    def _save_checkpoint(self, plan: Plan, trainer: Trainer) -> None:
        if not self.checkpoints:
            return
        try:
            self.latest = self.checkpoints.save(plan, self.progress, trainer.patience, trainer.save)
        except OSError as error:
            warn(f"no checkpoint was saved at iteration {trainer.iteration} ({error.strerror}); any earlier one stands")

    def _write(
        self, plan: Plan, trainer: Trainer, stopped_by: str, keep_checkpoint: bool
    ) -> Callable[[], StrategyFile]:
        """Returns a function that opens what was written."""
        say("Measuring and saving the strategy.", self.settings.progress)
        output = self.settings.output
        if output is None:
            memory = io.BytesIO()
            self._write_to(memory, plan, trainer, stopped_by)
            return lambda: StrategyFile.read(Container.parse("the strategy", memory.getvalue(), STRATEGY_FORMAT))
        write = partial(self._write_to, plan=plan, trainer=trainer, stopped_by=stopped_by)
        try:
            write_when_there_is_room(output, write, self._may_replace, self.stop)
        except KeptElsewhere:
            if self.checkpoints and not keep_checkpoint:
                self.checkpoints.remove()
            raise
        except OSError as error:
            self._save_checkpoint(plan, trainer)
            if kept := write_to_temporary_folder(output.name, write):
                raise kept_elsewhere(cannot_write(output, error), kept) from error
            raise self._given_up(cannot_write(output, error)) from error
        return lambda: StrategyFile.open(output)

    def _may_replace(self) -> bool:
        return self.settings.force or bool(self.earlier and self.earlier.is_outdated_by(self.progress.iteration))

    def _given_up(self, cause: BadugiError) -> BadugiError:
        """`cause`, and what is left to go on from."""
        if self.latest is None:
            error = BadugiError(f"{cause}; no checkpoint had been saved", "solve_lost")
        else:
            at = self.latest.progress.iteration
            error = BadugiError(f"{cause}; --resume goes on from iteration {at}", "solve_resumable", iteration=at)
        return error.because_of(cause)

    def _write_tables(self, writer: Writer, trainer: Trainer) -> Measurement:
        if self.packed is None:
            return trainer.measure(self.settings.rounding, writer.add, self.settings.progress)
        measured, chunks = self.packed
        for name, chunk in chunks.items():
            writer.add(name, chunk)
        return measured

    def _write_to(self, stream: BinaryIO, plan: Plan, trainer: Trainer, stopped_by: str) -> None:
        writer = Writer(stream, format_for(self.problem.locks))
        measured = self._write_tables(writer, trainer)
        assert measured.value_mbb is not None
        self._record(measured)
        record = SolveRecord(
            self.progress.iteration,
            self.progress.seconds,
            plan.total_cells,
            measured.best_response_mbb,
            measured.value_mbb,
            stopped_by,
            {**self.recipe, "patience": trainer.patience, "rounding": asdict(self.settings.rounding)},
            tuple(lock.text for lock in self.problem.locks),
            self.progress.convergence,
        )
        locks = [lock_data(lock) for lock in self.problem.locks]
        writer.finish({**describe_game(plan.layout), "locks": locks, "solve": asdict(record)})
