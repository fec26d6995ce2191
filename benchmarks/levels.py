"""The loss on a real deck against the number of levels, and with a tilt."""

import badugi
from badugi.strategy import core_of
from badugi_solver.real_deck.match import play_match
from badugi_solver.real_deck.strongest import exploit
from benchmarks.tools import millions, say, table

#: (levels, whether there is a tilt)
_SOLVES = ((1, False), (3, True), (3, False), (6, False), (12, False))
_CAP = 1


def run(quick: bool) -> str:
    cells, iterations, hands = (1, 5, 20_000) if quick else (12_000_000, 200, 4_000_000)
    tree, rows = badugi.Abstraction.adaptive(cells), []
    strategies = {
        (n, tilt): badugi.solve(cap=_CAP, abstraction=tree, iterations=iterations, levels=n, tilt=tilt, progress=False)
        for n, tilt in _SOLVES[: 2 if quick else None]
    }
    blind = core_of(strategies[1, False]).policy
    for (n_levels, tilt), strategy in sorted(strategies.items(), key=lambda item: item[0][::-1]):
        record, policy, name = strategy.record, core_of(strategy).policy, f"{n_levels}{' and a tilt' * tilt}"
        assert record is not None
        lost, against_blind = exploit(policy, hands), ""
        if n_levels > 1:
            won = play_match(policy, blind, 2 * hands, 0).estimate
            against_blind = f"{won.mbb:+.1f} ± {won.ci95:.1f}"
        loss = f"{lost.mbb:.1f} ± {lost.ci95:.1f}"
        rows.append([name, millions(record.cells), loss, against_blind])
        say(f"levels {name}: loses {loss} mbb/hand")
    return "\n\n".join(
        [
            f"The whole game at cap {_CAP}, after {iterations} iterations on adaptive trees with the same budget of "
            "cells. Figures are in mbb/hand on a real deck, with their 95% intervals. The loss is to the strongest "
            f"exploiter over {hands:,} hands, so it is a lower bound. A match has twice as many hands.",
            table(["most levels", "cells", "loses", "against the solve without levels"], rows),
        ]
    )
