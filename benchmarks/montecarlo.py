"""Our quick preset against external-sampling Monte Carlo CFR, at equal training time."""

import badugi
from badugi.strategy import core_of
from badugi_game.errors import BadugiError
from badugi_game.public_state import PublicState
from badugi_game.rules import Rules
from badugi_solver.real_deck.match import play_match
from badugi_solver.strategy.policy import Policy
from badugi_solver.training.problem import Problem
from badugi_solver.training.settings import Settings
from badugi_solver.training.solve import solve
from benchmarks import mccfr
from benchmarks.mccfr import Recipe
from benchmarks.tools import exploitability_mbb, millions, say, table

#: So little time favours small trees. Pruning much sooner or later than this did worse.
RECIPES = (
    Recipe((32, 16, 16, 8), (1, 1, 1), 30),
    Recipe((64, 32, 32, 16), (1, 1, 1), 20),
    Recipe((128, 64, 32, 16), (1, 1, 1), 30),
    Recipe((32, 32, 16, 8), (2, 1, 1), 30),
    Recipe((32, 32, 16, 8), (3, 2, 1), 20),
)
#: A trial at cap 2 gets this share of the time. That game has about a fifteenth of the lines.
_TRIAL_SHARE = 1 / 15


def run(quick: bool) -> str:
    mccfr.kernel()
    rules, trial_rules = (Rules(cap=1), Rules(cap=1)) if quick else (Rules(), Rules(cap=2))
    hands = 20_000 if quick else 2_000_000
    ours = solve(
        Problem.dealt(PublicState.start(rules)), Settings(preset="quick", iterations=30 if quick else None, levels=1)
    )
    record = ours.record
    say(f"quick preset: {record.exploitability_mbb:.1f} mbb/hand in {record.seconds:.1f} s")
    trials = {}
    for recipe in RECIPES[:2] if quick else RECIPES:
        trials[recipe] = exploitability_mbb(mccfr.train(trial_rules, recipe, record.seconds * _TRIAL_SHARE).policy)
        say(f"{recipe}: {trials[recipe]:.0f} mbb/hand")
    best = min(trials, key=trials.__getitem__)
    rival = mccfr.train(rules, best, record.seconds)
    rival_mbb = exploitability_mbb(rival.policy)
    say(f"Monte Carlo: {rival_mbb:.0f} mbb/hand")
    shipped = _shipped(rules)

    def result(policy: Policy, opponent: Policy | None) -> str:
        return (
            str(play_match(policy, opponent, hands, seed=1).estimate).removesuffix(" mbb/hand") if opponent else "n/a"
        )

    results = table(
        [
            "solver",
            "training",
            "work",
            "cells",
            "exploitability (model)",
            "against `quick` (real deck)",
            "against the shipped strategy (real deck)",
        ],
        [
            [
                "ours, `quick --levels 1`",
                f"{record.seconds:.0f} s",
                f"{record.iterations} iterations",
                millions(record.cells),
                f"{record.exploitability_mbb:,.0f}",
                "",
                result(ours.policy, shipped),
            ],
            [
                "Monte Carlo CFR",
                f"{rival.seconds:.0f} s",
                f"{rival.deals:,} deals",
                millions(rival.cells),
                f"{rival_mbb:,.0f}",
                result(rival.policy, ours.policy),
                result(rival.policy, shipped),
            ],
        ],
    )
    tried = table(
        ["buckets by round", "most cards by draw", "pruning below", "exploitability (model)"],
        (
            [
                _slashed(recipe.buckets),
                _slashed(recipe.max_draws),
                f"-{recipe.prune_bb:g} bb",
                f"{mbb:,.0f}{' (chosen)' * (recipe == best)}",
            ]
            for recipe, mbb in trials.items()
        ),
    )
    return "\n\n".join(
        [
            f"The whole game at cap {rules.cap} without levels, with both solvers on all cores for the same training "
            "time; ours includes its pilot. Figures are in mbb/hand. Each match is "
            f"{hands:,} duplicate hands, with its 95% "
            "interval. Exploitability is measured in the independent-deck model, which is the game that we train in "
            "and the rival does not, so the matches are the neutral test.",
            results,
            "The rival (`benchmarks/_mccfr.pyx`) is external-sampling Monte Carlo CFR on a real deck, in Cython, "
            "with linear weights, regret pruning, prefetching and tables shared without locks. It uses our tree, our "
            "bucketing and the same starting strategy. It gets the best of these abstractions, each tried in this "
            f"run at cap {trial_rules.cap} for {record.seconds * _TRIAL_SHARE:.1f} s, the same time for each line of "
            "the tree:",
            tried,
        ]
    )


def _shipped(rules: Rules) -> Policy | None:
    try:
        shipped = badugi.load()
    except BadugiError as error:
        say(str(error))
        return None
    return core_of(shipped).policy if shipped.rules == rules else None


def _slashed(numbers: tuple[int, ...]) -> str:
    return "/".join(map(str, numbers))
