"""The loss on a real deck against the number of levels."""

import badugi
from badugi.strategy import core_of
from badugi_solver.real_deck.strongest import exploit
from benchmarks.tools import millions, say, table

_LEVELS = (1, 2, 3, 6, 12)
_CAP = 1


def run(quick: bool) -> str:
    cells, iterations, hands = (1, 5, 20_000) if quick else (20_000_000, 200, 6_000_000)
    tree, rows = badugi.Abstraction.adaptive(cells), []
    strategies = {
        n: badugi.solve(cap=_CAP, abstraction=tree, iterations=iterations, levels=n, progress=False)
        for n in _LEVELS[: 2 if quick else None]
    }
    for n_levels, strategy in strategies.items():
        record, lost = strategy.record, exploit(core_of(strategy).policy, hands)
        assert record is not None
        against_blind = ""
        if n_levels > 1:
            won = badugi.compare(strategy, strategies[1], hands=hands, exact=False, aivat=False).real_deck
            against_blind = f"{won.mbb:+.1f} ± {won.ci95:.1f}"
        loss = f"{lost.mbb:.1f} ± {lost.ci95:.1f}"
        rows.append([n_levels, millions(record.cells), f"{record.seconds:.0f} s", loss, against_blind])
        say(f"{n_levels} levels: loses {loss} mbb/hand")
    return "\n\n".join(
        [
            f"The whole game at cap {_CAP}, after {iterations} iterations on adaptive trees with the same budget of "
            f"cells. Figures are in mbb/hand on a real deck, each from {hands:,} hands, with its 95% interval. The "
            "loss is to the strongest exploiter, so it is a lower bound.",
            table(["most levels", "cells", "training", "loses", "against the solve without levels"], rows),
        ]
    )
