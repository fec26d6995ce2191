"""The figures of docs/lookup.md: ``python -m benchmarks.lookup [speed] [resolve] [second-draw] [real-deck]``."""

import random
import subprocess
import sys
import time
import timeit
from collections import defaultdict
from functools import lru_cache

import click
import numpy as np
from numpy.typing import ArrayLike

import badugi
from benchmarks.tools import table
from game.cards import N_CARDS
from game.deal import Deal
from game.public_state import DRAWS, PublicState
from game.rules import OOP
from game.values import value_of
from solver.evaluation.walk import stake_of
from solver.real_deck.estimate import Z_95
from solver.real_deck.match import RECORDED_DEALS, play_batch
from solver.real_deck.statistics import SNOW

_LATE = "rc/21/kbc/11/kbc"
_TIMED = ("", "r", "rc", "rc/2", "rc/21", "rc/21/kbc", "rc/21/kbc/1", "rc/21/kbc/11", _LATE, f"{_LATE}/10/k", "rc/44/b")
_RESOLVED = (f"{_LATE}/10/k", _LATE, "rc/21/kbc/11/k")
#: The match's records reach as far as the first draw. The later decisions, all below one line, are played in Python.
_EARLY_ACTIONS = (("", "raise"), ("r", "call"), ("r", "raise"), ("rc", "draw1"), ("rc", "draw2"), ("rc/2", "draw1"))
_LATE_LINE = "rc/21"
_LATE_ACTIONS = (("rc/21/kb", "call"), ("rc/21/kbc/11/k", "bet"), (_LATE, "draw1"), (f"{_LATE}/11/kb", "call"))
_COLD_QUERY = """
import sys, time
from badugi.cli import main
main(sys.argv[1:], standalone_mode=False)
seconds = time.process_time()
from benchmarks.tools import peak_bytes
print(seconds, peak_bytes(), file=sys.stderr)
"""


def cold_query(path: str, *words: str) -> tuple[float, float, float]:
    """Seconds until the answer is printed, seconds of CPU, and the peak megabytes of a fresh process."""
    command = [sys.executable, "-c", _COLD_QUERY, "query", "As2h3dKd", *words, "-s", path]
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout
        process.stdout.read(1)
        wall = time.perf_counter() - began
        cpu, peak = process.communicate()[1].split()[-2:]
    return wall, float(cpu), int(peak) / 1e6


def speed(strategy: badugi.Strategy, path: str) -> str:
    rows = [
        (f"`{history}`" if history else "the first", *_timing(min(cold_query(path, history) for _ in range(3))))
        for history in _TIMED
    ]
    warm = min(timeit.repeat(lambda: strategy.query("As2h3dKd", "rc/21/kb").probabilities, number=1000, repeat=5))
    cold = table(("decision", "seconds", "CPU seconds", "MB"), rows)
    return f"{cold}\n\nIn a running program, a line already visited takes {1000 * warm:.0f} microseconds."


def resolving(strategy: badugi.Strategy, path: str, histories: tuple[str, ...]) -> str:
    rows = []
    for history in histories:
        state = strategy._decision(history)
        timing = _timing(cold_query(path, history, "--resolve"))
        resolved = strategy._resolved(state, progress=True)
        mean = resolved.analyst.policy.ranges[1 - state.player] @ resolved.gains
        rows.append((f"`{history}`", *timing, f"{1000 * resolved.error_bb:.1f}", f"{1000 * mean:+.1f}"))
    return table(("decision", "seconds", "CPU seconds", "MB", "error, mbb", "mean gain, mbb"), rows)


def real_deck(strategy: badugi.Strategy, deals: int) -> str:
    rows = []
    for (history, action), results in {**_early_results(strategy), **_late_results(strategy, deals)}.items():
        state, decision = strategy._decision(history), strategy.table(history)
        column = decision.actions.index(action)
        model = np.average(decision.ev_bb[:, column], weights=decision.range * decision.probabilities[:, column])
        real = np.multiply(results, 1 if state.player == OOP else -1) + stake_of(state, state.player)
        interval = Z_95 * real.std() / np.sqrt(len(real))
        rows.append(
            (f"`{history}`" if history else "the first", action, f"{model:.2f}", f"{real.mean():.2f} ± {interval:.2f}")
        )
    return table(("decision", "action", "model, bb", "real deck, bb"), rows)


def _early_results(strategy: badugi.Strategy) -> dict[tuple[str, str], ArrayLike]:
    """The out-of-position player's results in the hands that take each action. One hand of each pair counts."""
    batch = play_batch(strategy._policy, strategy._policy, 0, 0, RECORDED_DEALS)
    records, results = batch.records[:, 0], batch.results[:, 0].astype(np.float64)
    first_draws = np.where(records["draws"][:, 0] == SNOW, 1, records["draws"][:, 0])
    found: dict[tuple[str, str], ArrayLike] = {}
    for history, last in _EARLY_ACTIONS:
        state, chosen = strategy._policy.start, np.ones(len(records), bool)
        for turn, action in enumerate((*strategy._decision(history).actions, last)):
            recorded = first_draws[:, state.player] if action in DRAWS else records["opening"][:, turn]
            chosen &= recorded == state.legal_actions.index(action) + 1
            state = state.play(action)
        found[history, last] = results[chosen]
    return found


def _late_results(strategy: badugi.Strategy, deals: int) -> dict[tuple[str, str], ArrayLike]:
    rng, line = random.Random(0), strategy._decision(_LATE_LINE).actions
    wanted = {(strategy._decision(history), action): (history, action) for history, action in _LATE_ACTIONS}
    found: dict[tuple[str, str], list[float]] = defaultdict(list)

    @lru_cache(4096)
    def chances(state: PublicState) -> np.ndarray:
        return strategy._policy.probabilities(state).T

    for _ in range(deals):
        deal = Deal(strategy._policy.start, rng.sample(range(N_CARDS), N_CARDS))
        while not deal.is_over and deal.state.actions[: len(line)] == line[: len(deal.record)]:
            weights = chances(deal.state)[value_of(deal.hands[deal.player])].tolist()
            deal.play(rng.choices(deal.legal_actions, weights)[0])
        for decision in deal.record:
            if key := wanted.get((decision.state, decision.action)):
                found[key].append(deal.payoffs[OOP] / strategy.rules.big_blind)
    return {key: found[key] for key in _LATE_ACTIONS if key in found}


def _timing(figures: tuple[float, float, float]) -> tuple[str, ...]:
    return f"{figures[0]:.2f}", f"{figures[1]:.2f}", f"{figures[2]:.0f}"


@click.command(help="Measure lookups, re-solves, and action values against play on a real deck.")
@click.argument("parts", nargs=-1, type=click.Choice(["speed", "resolve", "second-draw", "real-deck"]))
@click.option("-s", "--strategy", "path", default="shipped", help="A strategy for the whole game.")
@click.option("--deals", default=500_000, show_default=True, help="Deals for the decisions after the first draw.")
def main(parts: tuple[str, ...], path: str, deals: int) -> None:
    strategy = badugi.load(None if path == "shipped" else path)
    work = {
        "speed": lambda: speed(strategy, path),
        "resolve": lambda: resolving(strategy, path, _RESOLVED),
        "second-draw": lambda: resolving(strategy, path, ("rc/21/kbc",)),
        "real-deck": lambda: real_deck(strategy, deals),
    }
    for part in parts or work:
        click.echo(work[part]() + "\n")


if __name__ == "__main__":
    main(prog_name="python -m benchmarks.lookup")
