"""What ``solve`` and ``spot`` do with a prepared problem: plan it, or run it and tell the result."""

import os
import shlex
from contextlib import suppress
from dataclasses import replace
from typing import Any

import click

from badugi.cli.common import EXIT_INTERRUPTED, SHIPPED, load_strategy, note, print_json, say, show_table
from badugi.cli.solve_options import Handling
from badugi.solving.locking import LockReport, check_baseline, lock_report, shortfall_mbb
from badugi.solving.solves import run
from badugi.strategy import SHIPPED_NAMES, Strategy, core_of
from badugi.wording import duration, game_words
from badugi_game.errors import BadugiError
from badugi_game.notation.typed_text import count_of
from badugi_game.rules import SEATS
from badugi_solver.training.interrupts import SIGNAL_EXITS, StopRequest
from badugi_solver.training.problem import Problem
from badugi_solver.training.settings import Settings
from badugi_solver.training.stopping import free_seat

_CONVERGENCE = ("iteration", "seconds", "exploitability_mbb")
ENDINGS = {
    "target": "; it reached the target",
    "plateau": "; it levelled off short of the target",
    "time": "; the time ran out",
    "interrupt": "; it was interrupted",
}


def carry_out(problem: Problem, settings: Settings, handling: Handling, extras: dict[str, Any]) -> None:
    """`extras` are further entries for the JSON, among them `notes`."""
    if handling.plan:
        from badugi.solving.sizing import plan_for

        plan = plan_for(problem, settings, workers=handling.workers, scheduler=handling.scheduler)
        if handling.as_json:
            print_json({**plan.to_dict(), **extras, "notes": [*plan.notes, *extras["notes"]]})
        else:
            say(plan)
        return
    baseline = None if handling.baseline is None else _checked_baseline(handling.baseline, problem)
    note(f"Solving: {game_words(problem.start)}.")
    for lock in problem.locks:
        note(f"Lock: {lock.text}.")
    stop = StopRequest()
    strategy = run(problem, settings, client=handling.scheduler, stop=stop)
    result = {**_result(strategy, problem, settings), **extras}
    interrupted = result["stopped_by"] == "interrupt"
    if interrupted:
        note_how_to_resume(result["iterations"])
    elif settings.fits_tables(on_cluster=handling.scheduler is not None) and not result["fit_tables"]:
        note("Stopped before the tables were fitted. To fit them, run the same command with --resume.")
        interrupted = True
    if not handling.as_json:
        if settings.measure_every and strategy.record:
            points = [(f"{at:,}", f"{seconds:,.1f}", f"{mbb:,.1f}") for at, seconds, mbb in strategy.record.convergence]
            show_table(("iteration", "seconds", "exploitability (mbb/hand)"), points, ">>>")
        say("\n".join(_summary(result, problem)))
    report, wants_report = None, bool(problem.locks) and not handling.no_report
    if wants_report and not stop.requested:
        report = _report(strategy, baseline, problem, settings, handling, stop)
    if handling.as_json:
        print_json({**result, "lock_report": report.to_dict() if report else None})
    elif report:
        say(f"\n{report}")
    if interrupted or (stop.requested and wants_report and not report):
        raise interrupted_exit(stop)


def note_how_to_resume(iteration: int) -> None:
    note(f"Stopped at iteration {iteration}. To go on, run the same command with --resume.")


def interrupted_exit(stop: StopRequest) -> click.exceptions.Exit:
    return click.exceptions.Exit(SIGNAL_EXITS + stop.signal_number if stop.signal_number else EXIT_INTERRUPTED)


def typed_path(path: str) -> str:
    """As it must be typed in this system's shell."""
    return f'"{path}"' if os.name == "nt" else shlex.quote(path)


def _checked_baseline(name: str, problem: Problem) -> Strategy:
    baseline = load_strategy(name)
    check_baseline(baseline, problem)
    return baseline


def _report(
    locked: Strategy,
    baseline: Strategy | None,
    problem: Problem,
    settings: Settings,
    handling: Handling,
    stop: StopRequest,
) -> LockReport | None:
    """The locked strategy is already saved, so a failure here is only a warning."""
    if baseline is None and not problem.start.first_stage:
        with suppress(BadugiError):
            baseline = _checked_baseline(SHIPPED_NAMES.get(problem.start.rules.cap, SHIPPED), problem)
    try:
        if baseline is None:
            note("Solving the same game without the locks, to compare (--baseline FILE or --no-report skips this).")
            in_memory = replace(settings, output=None, resume=False, keep_checkpoint=False, measure_every=None)
            baseline = run(replace(problem, locks=()), in_memory, client=handling.scheduler, stop=stop)
            baseline.name = "the same solve without locks"
        if not stop.requested:
            return lock_report(locked, baseline, threads=settings.threads)
        note(f"The comparison was interrupted. {settings.output} is finished; --resume makes the comparison again.")
    except BadugiError as error:
        note(f"Warning: {settings.output} is finished, but could not be compared with play without locks: {error}.")
    return None


def _result(strategy: Strategy, problem: Problem, settings: Settings) -> dict[str, Any]:
    record, start, free = strategy.record, problem.start, free_seat(problem.locks)
    assert record is not None
    return {
        "path": str(settings.output),
        "iterations": record.iterations,
        "seconds": record.seconds,
        "exploitability_mbb": record.exploitability_mbb,
        "best_response_mbb": dict(zip(SEATS, record.best_response_mbb, strict=True)),
        "value_mbb": dict(zip(SEATS, record.value_mbb, strict=True)),
        "convergence": [dict(zip(_CONVERGENCE, point, strict=True)) for point in record.convergence],
        "pot_bb": start.pot / start.rules.big_blind,
        "target_mbb": settings.target_mbb,
        "stopped_by": record.stopped_by,
        "cells": record.cells,
        "abstraction": record.settings.get("abstraction"),
        "levels": settings.n_levels,
        "tilt": settings.tilt,
        "fit_tables": record.is_fitted,
        "locks": record.locks,
        "free_seat": None if free is None else SEATS[free],
        "shortfall_mbb": None if free is None else shortfall_mbb(record, free),
        "game": core_of(strategy).policy.model.name,
    }


def _summary(result: dict[str, Any], problem: Problem) -> list[str]:
    start, path = problem.start, result["path"]

    def error(mbb: float) -> str:
        of_pot = f" ({mbb / 1000 / result['pot_bb']:.2%} of the pot)" if start.first_stage else ""
        return f"{mbb:,.1f} mbb/hand{of_pot}"

    ending = ENDINGS.get(result["stopped_by"], "")
    lines = [
        f"Wrote {path} ({os.path.getsize(path) / 1e6:,.2f} MB): "
        f"{count_of(result['iterations'], 'iteration')} in {duration(result['seconds'])}{ending}.",
        f"Exploitability: {error(result['exploitability_mbb'])}, in the {result['game']}.",
    ]
    if result["tilt"]:
        meaning = (
            "That is for the fitted tables, which the tilt overrides at busy decisions."
            if result["fit_tables"]
            else "That averages the tilt away, and counts the difference as error."
        )
        lines.append(f"{meaning} For real cards: badugi exploitability --real-deck -s {typed_path(path)}")
    if problem.locks:
        lines.append("That counts the locked leaks and the play that exploits them, so training does not remove it.")
    if (free := free_seat(problem.locks)) is not None:
        shortfall, by_tables = error(result["shortfall_mbb"]), ", by its tables alone" * result["tilt"]
        lines.append(f"The {start.seat_name(free)} is {shortfall} short of a best response{by_tables}.")
    values = [result["value_mbb"][seat] for seat in SEATS]
    if start.first_stage:
        shares = [
            f"{start.seat_name(seat)} {result['pot_bb'] / 2 + mbb / 1000:.2f} bb" for seat, mbb in enumerate(values)
        ]
        lines.append(f"The pot of {result['pot_bb']:g} bb is worth: {', '.join(shares)}.")
    else:
        lines.append(f"In self-play the {start.seat_name(values.index(max(values)))} wins {max(values):,.1f} mbb/hand.")
    return [*lines, f"Try: badugi range -s {typed_path(path)}"]
