"""Solving against a given opponent: a restricted Nash response (Johanson, Zinkevich and Bowling, 2007).

Before each hand a coin that only the opponent sees decides how they play: with the chance *trust* by their table, and
otherwise freely, to beat us. Our side of that game's equilibrium wins the most from the table that any strategy as
exploitable can. Each of our seats is a game of its own, with its own free opponent, so they are trained in turn.

At a trust of 1 there is no free opponent and nothing to train: one walk chooses the best action of every bucket.
"""

import io
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, replace

import numpy as np

from badugi_abstractions.abstraction import Abstraction
from badugi_abstractions.independent_deck import INDEPENDENT_DECK
from badugi_abstractions.shaping import Plan, adaptive_plan
from badugi_game.rules import IP, OOP
from badugi_solver.progress import bar, say
from badugi_solver.simd import load_kernel
from badugi_solver.strategy._packing import seats_of_cells
from badugi_solver.strategy.chunks import describe_game
from badugi_solver.strategy.container import Container, Writer
from badugi_solver.strategy.file import PLAIN_FORMAT, STRATEGY_FORMAT, SolveRecord, StrategyFile
from badugi_solver.strategy.policy import Policy
from badugi_solver.threads import ThreadTeam, scratch, thread_count
from badugi_solver.training import planning
from badugi_solver.training.backends import LocalBackend
from badugi_solver.training.fixed_opponent import Parts, Payoffs, choose_best, fixed_payoffs
from badugi_solver.training.memory import check_budget, check_memory, gigabytes, memory_available, memory_needed
from badugi_solver.training.problem import Problem
from badugi_solver.training.regrets import Rounding, Step
from badugi_solver.training.settings import Settings
from badugi_solver.training.shard import Shard, fill_links, seed
from badugi_solver.training.trainer import Trainer

#: A best response to a solve lives on small edges, so a small game's tree is made this much finer, up to so many cells.
_FINER, _FINER_UP_TO = 4, 150_000_000


def solve_counter(opponent: Policy, trust: float, settings: Settings, about: dict[str, object]) -> StrategyFile:
    """Of `settings`, the preset, abstraction, iterations, threads and progress count. `about` joins the record.

    At a trust of 1 the result has the opponent's levels. Below that it has one, and meets their mean over the levels.
    """
    began, is_best = time.perf_counter(), trust == 1
    opponent = opponent if is_best else opponent.in_model(INDEPENDENT_DECK)
    settings = replace(settings, levels=opponent.model.n_levels, tilt=False)
    problem = Problem(opponent.start, opponent.ranges, model=opponent.model)
    cells = settings.defaults.abstraction(problem.start).cells
    if is_best and cells and not (settings.abstraction or opponent.shares_blocks):
        settings = replace(settings, abstraction=Abstraction.adaptive(max(cells, min(_FINER * cells, _FINER_UP_TO))))
    plan = _plan(problem, settings, is_best)
    layout, iterations = plan.layout, 1 if is_best else settings.iterations or settings.defaults.iterations
    with closing(Shard(layout, dict(enumerate(plan.shapes)), threads=settings.threads)) as shard:
        trainer = Trainer(problem, layout, shard, settings.defaults.patience)
        parts: Parts = {None: trainer.trunk, **shard.subgames}  # type: ignore[dict-item]
        if is_best:
            for seat in (OOP, IP):
                choose_best(layout, parts, opponent, seat, settings.threads, settings.progress)
        else:
            _train_both_seats(trainer, shard, parts, opponent, trust, iterations, settings)
        seconds, stream = time.perf_counter() - began, io.BytesIO()
        writer, rounding = Writer(stream, PLAIN_FORMAT), Rounding()
        measured = trainer.measure(rounding, writer.add, settings.progress)
    assert measured.value_mbb is not None
    recipe = {**planning.recipe_of(problem, settings), "rounding": asdict(rounding), "trust": trust, **about}
    figures = measured.best_response_mbb, measured.value_mbb
    convergence = ((iterations, seconds, measured.exploitability_mbb),)
    record = SolveRecord(iterations, seconds, plan.total_cells, *figures, "iterations", recipe, (), convergence)
    writer.finish({**describe_game(layout), "locks": [], "solve": asdict(record)})
    return StrategyFile.read(Container.parse("the strategy", stream.getvalue(), STRATEGY_FORMAT))


def _plan(problem: Problem, settings: Settings, is_best: bool) -> Plan:
    """An adaptive tree is shaped by guesswork: a pilot would find the lines of an equilibrium, not of this match."""
    abstraction, threads = planning.abstraction_of(problem, settings), thread_count(settings.threads)
    if abstraction.cells is None:
        plan = planning.make_plan(problem, settings, LocalBackend(threads))
    else:
        check_budget(problem.start, abstraction.cells)
        plan = adaptive_plan(problem.start, abstraction.cells, model=problem.model)
    # The payoffs, the last EVs against the fixed opponent, and the first seat's half of the regrets and averages.
    beside = (4 + (2 if plan.layout.is_16_bit else 4)) * plan.total_cells + 4 * int(plan.slots.sum())
    needed = memory_needed(plan, threads) + (0 if is_best else beside)
    check_memory(needed, memory_available())
    say(f"About {plan.total_cells:,} cells: {gigabytes(needed)} of memory.", settings.progress)
    return plan


def _train_both_seats(
    trainer: Trainer, shard: Shard, parts: Parts, opponent: Policy, trust: float, iterations: int, settings: Settings
) -> None:
    """Leaves each seat's cells in `parts` as they were at the end of its own game."""

    def train(seat: int) -> None:
        payoffs = fixed_payoffs(trainer.layout, parts, opponent, seat, trust, settings.threads, settings.progress)
        with bar(f"training the {opponent.start.seat_name(seat)}", iterations, settings.progress) as shown:
            train_seat(trainer, shard, payoffs, seat, trust, iterations, settings.threads, shown.update)

    train(OOP)
    kept = {}
    for index, part in parts.items():
        is_first = seats_of_cells(part.tree) == OOP
        kept[index] = part.regrets[is_first], part.averages[is_first]
        part.state[:] = 0
    seed(trainer.layout, parts, (), thread_count(settings.threads))  # type: ignore[arg-type]
    train(IP)
    for index, part in parts.items():
        is_first = seats_of_cells(part.tree) == OOP
        part.regrets[is_first], part.averages[is_first] = kept.pop(index)


def train_seat(
    trainer: Trainer,
    shard: Shard,
    payoffs: dict[int | None, Payoffs],
    seat: int,
    trust: float,
    iterations: int,
    threads: int | None = None,
    tick: Callable[[], object] = lambda: None,
) -> None:
    """Train `seat` and its free opponent. That one's passes are the plain ones, since it meets only us."""
    layout, trunk, width = trainer.layout, trainer.trunk, trainer.model.width
    make = load_kernel("badugi_solver.training._restricted").RestrictedKernel
    trunk_kernel = make(trunk, *payoffs[None])
    kernels = {index: make(part, *payoffs[index]) for index, part in shard.subgames.items()}
    largest_first = sorted(kernels, key=lambda index: -shard.subgames[index].tree.n_cells)
    ranges, links = trainer.ranges.copy(), np.zeros((layout.n_subgames, width), np.float32)
    ranges[1 - seat] *= 1 - trust

    def own_pass(step: Step, team: ThreadTeam) -> None:
        fill_links(step, trunk, ranges, links)
        team.run(lambda index: kernels[index].run_subgame(step, links[index], scratch(2 * width)), largest_first)
        trunk_kernel.run_trunk(step, ranges[1 - seat], links, scratch(2 * width))

    with closing(ThreadTeam(threads)) as team:
        for iteration in range(1, iterations + 1):
            own_pass(Step.of(iteration, seat, trainer.patience, layout.is_floored), team)
            step = Step.of(iteration, 1 - seat, trainer.patience, layout.is_floored)
            shard.run_below(step, trunk, ranges, links)
            trunk.run_trunk(step, ranges, links, np.zeros(width, np.float32))
            tick()
