"""Exploitability against the number of buckets."""

from badugi_abstractions.abstraction import Abstraction
from badugi_game.public_state import PublicState
from badugi_game.rules import Rules
from badugi_solver.training.problem import Problem
from badugi_solver.training.settings import Settings
from badugi_solver.training.solve import solve
from benchmarks.tools import millions, say, table

_BUCKETS = ((8, 8, 8), (16, 16, 16), (32, 32, 32), (64, 64, 32), (256, 256, 32))
_ADAPTIVE_CELLS = (12_000_000, 40_000_000)


def run(quick: bool) -> str:
    cap, iterations = (1, 20) if quick else (2, 300)
    abstractions = [*map(Abstraction.uniform, _BUCKETS), *map(Abstraction.adaptive, _ADAPTIVE_CELLS)]
    problem, rows = Problem.dealt(PublicState.start(Rules(cap=cap))), []
    for abstraction in abstractions[:2] if quick else abstractions:
        record = solve(problem, Settings(abstraction=abstraction, iterations=iterations, levels=1)).record
        rows.append(
            [abstraction, millions(record.cells), f"{record.seconds:.1f} s", f"{record.exploitability_mbb:.1f}"]
        )
        say(f"{abstraction}: {record.exploitability_mbb:.1f} mbb/hand")
    return "\n\n".join(
        [
            f"The whole game at cap {cap}, without levels, after {iterations} iterations. Buckets are given for the "
            "rounds after each of the three draws; the first round always keeps every value apart. An adaptive tree, "
            "which the presets use, spends its cells on the busy lines, and its time includes its pilot. "
            "Exploitability is in the independent-deck model, against a responder who sees all 1,092 values and may "
            "draw any count, so it includes the cost of the draw limits.",
            table(["abstraction", "cells", "training", "mbb/hand"], rows),
        ]
    )
