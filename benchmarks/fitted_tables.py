"""A tilted strategy's tables before and after a fit: in their model, and played on a real deck without the tilt.

usage: python -m benchmarks.fitted_tables FILE [--hands N]
"""

import argparse
from dataclasses import replace
from pathlib import Path

from badugi_solver.real_deck.match import play_match
from badugi_solver.real_deck.strongest import exploit
from badugi_solver.strategy.file import StrategyFile
from badugi_solver.strategy.policy import Policy, PolicyTable
from badugi_solver.strategy.tilt import Tilts
from badugi_solver.training.fitting import fit_tables
from badugi_solver.training.settings import Settings
from benchmarks.tools import table


def tables_alone(policy: Policy) -> Policy:
    def without_tilt(part: PolicyTable) -> PolicyTable:
        blank = Tilts.blank(1)
        return replace(part, tilts=Tilts(blank.places.repeat(part.tree.n_tilts), blank.records))

    alone = Policy(policy.root, without_tilt(policy.trunk), lambda index: without_tilt(policy.subgame(index)))
    return alone.keeping_subgames()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a tilted solve whose tables are not fitted")
    parser.add_argument("--hands", type=int, default=6_000_000)
    arguments = parser.parse_args()
    averaged = StrategyFile.open(arguments.file)
    if not averaged.policy.is_tilted or averaged.record.is_fitted:
        parser.error(f"{arguments.file} has no tilt, or is fitted already")
    fitted = fit_tables(averaged, Settings(averaged.record.settings["preset"], tilt=True, progress=True), lambda: False)
    assert fitted is not None
    rows, alone = [], [tables_alone(stored.policy) for stored in (averaged, fitted)]
    for name, stored, policy in zip(("averaged", "fitted"), (averaged, fitted), alone, strict=True):
        lost = exploit(policy, arguments.hands, progress=True)
        rows.append((name, f"{stored.record.exploitability_mbb:.1f}", f"{lost.mbb:.1f} ± {lost.ci95:.1f}"))
    print(table(("tables", "exploitability in the model", "lose on a real deck, without the tilt"), rows))
    won = play_match(alone[1], alone[0], 3 * arguments.hands, 0).estimate
    print(f"\nThe fitted tables win {won.mbb:.1f} ± {won.ci95:.1f} from the averaged ones on a real deck.")


if __name__ == "__main__":
    main()
