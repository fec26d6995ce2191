"""Our solver against general ones, on games small enough to export: the time to the same exploitability."""

import contextlib
import io
import itertools
import math
import multiprocessing
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.metadata import version
from importlib.util import find_spec
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np
import psutil

from badugi.study.efg_text import explicit_game
from badugi_abstractions.abstraction import Abstraction
from badugi_abstractions.independent_deck import INDEPENDENT_DECK
from badugi_abstractions.shaping import uniform_plan
from badugi_game.public_state import PublicState
from badugi_game.rules import STAGES, Rules
from badugi_game.values import N_VALUES, VALUE_RANKS
from badugi_solver.evaluation.exploitability import MBB
from badugi_solver.strategy.policy import Policy
from badugi_solver.training.problem import Problem
from badugi_solver.training.regrets import Rounding
from benchmarks.tools import Skipped, exploitability_mbb, peak_bytes, say, table, training

_START = PublicState.start(Rules(cap=2), STAGES.index("draw3"), 1200)
_MAX_DRAWS = (1, 1)
#: A thousandth of the pot.
_TARGET_MBB = 6
_HANDS_EACH = (3, 6, 12, 18)
_SECONDS, _BYTES = 45, 4e9
_OURS = "ours"

#: A solver that is ready: how to iterate, and how to measure its exploitability in mbb/hand.
Ready = Iterator[tuple[Callable[[], object], Callable[[], float]]]


@dataclass(frozen=True)
class Game:
    problem: Problem
    efg: Path  # its LiteEFG form lies beside it


@dataclass(frozen=True)
class Finish:
    set_up: float
    training: float
    iterations: int
    mbb: float
    peak: int


def spot_with(n_hands: int) -> Problem:
    """Each seat holds `n_hands` values, spread over the badugis and tris whose lowest three make a 7 or better."""
    smooth = [value for value, ranks in enumerate(VALUE_RANKS) if len(ranks) >= 3 and ranks[2] < 7]
    badugis, tris = ([value for value in smooth if len(VALUE_RANKS[value]) == size] for size in (4, 3))
    weights = np.zeros((2, N_VALUES))
    for values, count in ((badugis, n_hands // 3), (tris, n_hands - n_hands // 3)):
        picks = np.linspace(1, len(values) - 1, 2 * count).astype(int)
        for seat in range(2):
            weights[seat, np.array(values)[picks[seat::2]]] = 1
    return Problem.dealt(_START, weights)


@contextlib.contextmanager
def _ours(game: Game) -> Ready:
    problem = game.problem
    with training(problem, uniform_plan(_START, Abstraction.uniform(N_VALUES, 1)), 0, 1) as (trainer, shard):

        def measure() -> float:
            trunk, links = trainer.trunk.rounded(INDEPENDENT_DECK.padded(problem.ranges), Rounding())
            tables = [part.rounded(links[index], Rounding())[0] for index, part in shard.subgames.items()]
            return exploitability_mbb(Policy(problem, trunk, tables.__getitem__), _MAX_DRAWS, 1)

        yield trainer.iterate, measure


@contextlib.contextmanager
def _openspiel(game: Game) -> Ready:
    import pyspiel

    loaded = pyspiel.load_efg_game(game.efg.read_text())
    solver = pyspiel.CFRPlusSolver(loaded)
    yield solver.evaluate_and_update_policy, lambda: MBB * pyspiel.exploitability(loaded, solver.average_policy())


@contextlib.contextmanager
def _liteefg(game: Game) -> Ready:
    import LiteEFG
    from LiteEFG.baselines import DCFR

    environment = LiteEFG.FileEnv(str(game.efg.with_suffix(".game")), traverse_type="Enumerate")
    graph = DCFR.graph()
    environment.set_graph(graph)

    def measure() -> float:
        average = graph.current_strategy("average-iterate")
        environment.update_strategy(average)
        return MBB * sum(environment.exploitability(average, "last-iterate")) / 2

    yield lambda: graph.update_graph(environment), measure


#: Each solver's name, its module, its distribution and how to set it up.
_SOLVERS = {
    _OURS: ("solver", None, _ours),
    "OpenSpiel CFR+": ("pyspiel", "open-spiel", _openspiel),
    "LiteEFG DCFR": ("LiteEFG", "LiteEFG", _liteefg),
}


def liteefg_text(efg: str) -> str:
    """Our .efg text in LiteEFG's own format. Its route through OpenSpiel is Python, and would be unfairly slow."""
    lines, out, members = efg.splitlines()[1:], [], defaultdict(list)
    numbers = itertools.count()

    def convert() -> int:
        number = next(numbers)
        line = lines[number]
        inside = line[line.index("{") + 1 : line.index("}")].split()
        out.append("")
        if line[0] == "t":
            out[number] = f"node n{number} leaf payoffs 1={inside[0]} 2={inside[1]}"
        elif line[0] == "c":
            out[number] = f"node n{number} chance actions " + " ".join(f"n{convert()}={p}" for p in inside[1::2])
        else:
            player, information_set = line.split()[2:4]
            members[f"pl{player}_{information_set}__s"].append(f"n{number}")
            out[number] = f"node n{number} player {player} actions " + " ".join(f"n{convert()}" for _ in inside)
        return number

    convert()
    sets = [f"infoset {name} nodes {' '.join(nodes)}" for name, nodes in members.items()]
    return "\n".join(["# Opt {", "#     openspiel,", "#     players: 2,", "# }", *out, *sets, ""])


def _race(name: str, game: Game, results: Connection) -> None:
    """Exploitability is measured, off the clock, whenever the iterations have grown by a fifth."""
    module, _, set_up = _SOLVERS[name]
    __import__(module)
    began = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()), set_up(game) as (iterate, measure):
        ready, seconds, done, mbb = time.perf_counter() - began, 0.0, 0, math.inf
        while mbb > _TARGET_MBB:
            began, more = time.perf_counter(), max(done // 5, 5)
            for _ in range(more):
                iterate()
            seconds, done = seconds + time.perf_counter() - began, done + more
            mbb = measure()
    results.send(Finish(ready, seconds, done, mbb, peak_bytes()))


def within_budget(name: str, game: Game, seconds: float) -> Finish | str:
    """Run one solver in a process of its own. If it does not finish, the reason."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_race, args=(name, game, theirs))
    process.start()
    theirs.close()
    deadline = time.monotonic() + seconds
    try:
        while not ours.poll(0.25):
            if time.monotonic() > deadline:
                return "out of time"
            if psutil.Process(process.pid).memory_info().rss > _BYTES:
                return "out of memory"
        finish = ours.recv()
        process.join(5)
        return finish
    except (EOFError, psutil.NoSuchProcess):
        return "crashed"
    finally:
        process.kill()
        process.join()


def run(quick: bool) -> str:
    names = [name for name, (module, _, _) in _SOLVERS.items() if find_spec(module)]
    if names == [_OURS]:
        raise Skipped("it needs open-spiel or LiteEFG")
    rows = []
    largest: dict[str, tuple[int, Finish, Finish]] = {}
    seconds_per_node: dict[str, float] = {}
    for n_hands in (1,) if quick else _HANDS_EACH:
        with tempfile.TemporaryDirectory() as folder:
            game = Game(spot_with(n_hands), Path(folder, "spot.efg"))
            n_nodes, results = _export(game), {}
            for name in names:
                # A rival's time grows at least in proportion to the nodes, so a sure failure need not be waited for.
                hopeless = name != _OURS and seconds_per_node.get(name, 0) * n_nodes > _SECONDS
                result = "not run: sure to pass the time" if hopeless else within_budget(name, game, _SECONDS)
                say(f"{n_nodes:,} nodes, {name}: {result}")
                rows.append([f"{n_hands} a side, {n_nodes:,} nodes" * (name == _OURS), name, *_cells(result)])
                seconds_per_node[name] = (
                    math.inf if isinstance(result, str) else (result.set_up + result.training) / n_nodes
                )
                if isinstance(result, Finish):
                    results[name] = result
        if _OURS in results:
            largest |= {name: (n_nodes, results[_OURS], result) for name, result in results.items() if name != _OURS}
    verdicts = [
        f"On the largest game that {name} finished ({n_nodes:,} nodes), we reach the target "
        f"{rival.training / we.training:,.0f} times sooner in training, and "
        f"{(rival.set_up + rival.training) / (we.set_up + we.training):,.1f} times sooner with set-up."
        for name, (n_nodes, we, rival) in largest.items()
    ]
    versions = [
        f"{dist} {version(dist)}" if name in names else f"{dist} is not installed"
        for name, (_, dist, _) in _SOLVERS.items()
        if dist
    ]
    return "\n\n".join(
        [
            "The game is the last draw and the last round at cap 2 in the independent-deck model, with a pot of 6 "
            "big blinds, a few hand values a side and draws of at most one card. Each solver gets one thread, "
            f"{_BYTES / 1e9:.0f} GB and {_SECONDS} s of wall time to reach {_TARGET_MBB} mbb/hand, by its own best "
            "response. Set-up runs from the game's description (a file for the libraries, two ranges for us) to the "
            "first iteration. Imports, exporting and measuring are on nobody's clock. The libraries walk every pair "
            "of hands and recall earlier ones; we carry all 1,092 values whether or not the ranges hold them, so our "
            f"cost hardly depends on the ranges. Versions: {'; '.join(versions)}.",
            table(["game", "solver", "set-up", "training", "iterations", "mbb/hand", "peak memory"], rows),
            " ".join(verdicts) or "No library finished a game.",
        ]
    )


def _export(game: Game) -> int:
    explicit = explicit_game(game.problem, _MAX_DRAWS)
    game.efg.write_text(explicit.text)
    if find_spec("LiteEFG"):
        game.efg.with_suffix(".game").write_text(liteefg_text(explicit.text))
    return explicit.n_nodes


def _cells(result: Finish | str) -> list[object]:
    if isinstance(result, str):
        return ["", result, "", "", ""]
    return [
        f"{result.set_up:.3g} s",
        f"{result.training:.3g} s",
        result.iterations,
        f"{result.mbb:.1f}",
        f"{result.peak / 1e6:,.0f} MB",
    ]
