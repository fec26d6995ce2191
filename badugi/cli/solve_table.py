"""``badugi solve --seats``: plan the solve of a full table, or run it and tell the result."""

import os
from typing import Any

from badugi.cli.common import note, print_json, say, show_table
from badugi.cli.input_warnings import shown_warnings
from badugi.cli.solve_options import Handling
from badugi.cli.solve_run import ENDINGS, interrupted_exit, note_how_to_resume, typed_path
from badugi.full_table import FullTable
from badugi.solving.table_solves import not_at_a_table, prepare_table, run_table
from badugi.wording import duration, game_words
from badugi_game.notation.typed_text import count_of
from badugi_game.public_state import PublicState
from badugi_solver.full_table.planning import TableJob
from badugi_solver.training.interrupts import StopRequest
from badugi_solver.training.memory import gigabytes, memory_available

_HEADS_UP_ONLY = ("locks", "blind_vs_blind", "levels", "tilt", "fit_tables", "target", "measure_every", "compact")
_GAME = "independent-deck model, against the table's own pot values"


def carry_out_table(seats: int, pots: int | None, keywords: dict[str, Any], handling: Handling) -> None:
    given = {name: keywords.pop(name) for name in _HEADS_UP_ONLY}
    given |= {"scheduler": handling.scheduler, "workers": handling.workers, "levels": (given["levels"] or 1) != 1}
    for name, setting in given.items():
        if setting:
            raise not_at_a_table(f"--{name.replace('_', '-').replace('locks', 'lock')}")
    with shown_warnings() as warnings:
        job = prepare_table(seats, pots=pots, **keywords)
    if handling.plan:
        _show_plan(job, handling.as_json, warnings)
        return
    note(f"Solving the first round: {seats} seats, {game_words(PublicState.start(job.start.rules))}.")
    stop = StopRequest()
    table = run_table(job, stop=stop)
    result = {**_result(table, job), **warnings}
    if handling.as_json:
        print_json(result)
    else:
        _show_result(result)
    if result["stopped_by"] == "interrupt":
        note_how_to_resume(result["iterations"])
        raise interrupted_exit(stop)


def _show_plan(job: TableJob, as_json: bool, warnings: dict[str, Any]) -> None:
    pots, cells, needed = job.most_pots, job.typical_plan.total_cells, job.bytes_for(job.most_pots)
    fits = needed <= memory_available()
    if as_json:
        sizes = {"decisions": job.n_decisions, "pots": pots, "cells": pots * cells, "memory_bytes": needed}
        print_json({"seats": job.start.n_seats, **sizes, "fits": fits, "iterations": job.last_iteration, **warnings})
        return
    say(f"Up to {job.n_decisions:,} first-round decisions, and {count_of(pots, 'solved pot')} of {cells:,} cells each.")
    say(f"Memory: {gigabytes(needed)}{'' if fits else ', which is more than is free; --memory solves fewer pots'}.")


def _result(table: FullTable, job: TableJob) -> dict[str, Any]:
    record, policy, names = table.record, table.stored.policy, table.seat_names
    return {
        "path": str(job.settings.output),
        "seats": table.seats,
        "iterations": record.iterations,
        "seconds": record.seconds,
        "stopped_by": record.stopped_by,
        "decisions": len(policy.tree),
        "pots": len(policy.values.pots),
        "cells": record.cells,
        "abstraction": record.settings.get("abstraction"),
        "first_in": {name: table.decision("", name).frequencies for name in names[:-1]},
        "gain_mbb": dict(zip(names, record.gains_mbb[table.seats], strict=True)),
        "value_mbb": dict(zip(names, record.value_mbb[table.seats], strict=True)),
        "endings": record.endings[table.seats],
        "game": _GAME,
    }


def _show_result(result: dict[str, Any]) -> None:
    path, endings, rows = result["path"], result["endings"], []
    say(
        f"Wrote {path} ({os.path.getsize(path) / 1e6:,.2f} MB): {count_of(result['iterations'], 'iteration')} in "
        f"{duration(result['seconds'])}{ENDINGS.get(result['stopped_by'], '')}."
    )
    for name, gain in result["gain_mbb"].items():
        first_in = result["first_in"].get(name)
        shares = [f"{first_in.get(action, 0):.1%}" if first_in else "" for action in ("raise", "call")]
        rows.append((name, *shares, f"{result['value_mbb'][name]:,.1f}", f"{max(gain, 0):,.1f}"))
    show_table(("seat", "opens", "limps", "wins", "could gain"), rows, "<>>>>")
    say(f"Wins and gains are in mbb/hand, in the {_GAME}.")
    say("With more than two players, small gains do not guarantee that a seat cannot be beaten.")
    solved, borrowed, multiway = (
        endings[kind] / (1 - endings["uncontested"]) for kind in ("solved", "borrowed", "multiway")
    )
    say(
        f"Of the pots that see a draw, {solved:.1%} are among the {result['pots']} solved, {borrowed:.1%} borrow their "
        f"values and {multiway:.1%} are multiway."
    )
    say(f"Try: badugi range -s {typed_path(path)} --seats {result['seats']} --seat btn")
