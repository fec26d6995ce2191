"""Fitting a tilted strategy's tables to their model, without changing how any real cards are played.

A table has two kinds of bucket. Real cards follow the table in one, which includes every rare line, and the tilt in the
other. A fit keeps the first kind as it is, and trains the second anew by plain CFR in the card-aware model. Each seat
is a game of its own, against an opponent who is free everywhere and so punishes whatever was kept.
"""

import io
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, replace

import numpy as np
from numpy.typing import NDArray

from badugi_game.rules import IP, OOP
from badugi_solver.evaluation.exploitability import subgame_roots
from badugi_solver.progress import bar
from badugi_solver.strategy.container import Container, Writer
from badugi_solver.strategy.file import STRATEGY_FORMAT, StrategyFile, format_for
from badugi_solver.strategy.policy import Policy, PolicyTable
from badugi_solver.threads import in_order
from badugi_solver.training import _fitting, _locking
from badugi_solver.training.measuring import Finished, finish_game, finish_subgame
from badugi_solver.training.problem import Problem
from badugi_solver.training.regrets import Regrets, Rounding
from badugi_solver.training.settings import Settings
from badugi_solver.training.shard import Shard
from badugi_solver.training.trainer import Trainer

FIT_ITERATIONS = 300


def fit_tables(stored: StrategyFile, settings: Settings, must_stop: Callable[[], bool]) -> StrategyFile | None:
    """A file in memory, measured anew. None if it `must_stop` first."""
    # Opened again, since its tables are written over.
    policy, began = StrategyFile.read(stored.container).policy.keeping_subgames(), time.perf_counter()
    problem = Problem(policy.start, policy.ranges, stored.locks, model=policy.model)
    with bar("fitting the tables", 2 * FIT_ITERATIONS, settings.progress) as shown:

        def goes_on() -> bool:
            shown.update()
            return not must_stop()

        if must_stop() or not all(_fit_seat(problem, policy, seat, settings, goes_on) for seat in (OOP, IP)):
            return None
    return _measured(stored, policy, settings, time.perf_counter() - began)


def _fit_seat(problem: Problem, policy: Policy, seat: int, settings: Settings, goes_on: Callable[[], bool]) -> bool:
    """Write over the free cells of `seat` in `policy`. Returns whether it got that far."""
    layout, threads = policy.layout, settings.threads
    layout = replace(layout, buckets=replace(layout.buckets, is_tilted=False), is_16_bit=True)
    tables = [policy.subgame(index) for index in range(layout.n_subgames)]
    shapes = {index: table.tree.shape for index, table in enumerate(tables)}
    with closing(Shard(layout, shapes, problem.locks, threads)) as shard:
        trainer = Trainer(problem, layout, shard, settings.defaults.patience)
        pairs = zip([trainer.trunk, *shard.subgames.values()], [policy.trunk, *tables], strict=True)
        # The kernels read these for as long as they train.
        _shares = list(in_order(lambda pair: _hold_played(*pair, seat), pairs, threads))
        for _ in range(FIT_ITERATIONS):
            trainer.iterate()
            if not goes_on():
                return False
        trunk, links = trainer.trunk.rounded(trainer.ranges, Rounding())
        _fitting.adopt(policy.trunk, seat, trunk.cells)

        def adopt(index: int) -> None:
            fitted, _ = shard.subgames[index].rounded(links[index], Rounding())
            _fitting.adopt(tables[index], seat, fitted.cells)

        list(in_order(adopt, shapes, threads))
    return True


def _hold_played(part: Regrets, table: PolicyTable, seat: int) -> NDArray[np.uint8]:
    """Lock `seat` in a fresh `part` to the cells of `table` that real cards follow. Returns the locks' shares."""
    shares = np.zeros(part.tree.n_cells, np.uint8)
    _fitting.bind(part, table, seat, shares)
    _locking.hold(part, shares, np.ones(len(part.tree.betting.states), np.uint8))
    part.kernel.lock(seat, shares)
    return shares


def _measured(stored: StrategyFile, policy: Policy, settings: Settings, seconds: float) -> StrategyFile:
    """The file of `policy`, with the record of `stored` brought up to date."""
    stream, before, roots = io.BytesIO(), stored.record, subgame_roots(policy)
    writer, compression = Writer(stream, format_for(stored.locks)), settings.rounding.compression

    def finish(index: int) -> Finished:
        return finish_subgame(policy.layout, index, policy.subgame(index), roots[index], compression)

    subgames = in_order(finish, range(len(roots)), settings.threads)
    with bar("measuring", len(roots), settings.progress, subgames) as shown:
        measured = finish_game(policy.layout, policy.root, policy.trunk, shown, compression, writer.add)
    assert measured.value_mbb is not None
    fit = {"iterations": FIT_ITERATIONS, "seconds": seconds, "before_mbb": before.exploitability_mbb}
    record = replace(
        before,
        best_response_mbb=measured.best_response_mbb,
        value_mbb=measured.value_mbb,
        settings={**before.settings, "fit": fit},
        convergence=(*before.convergence[:-1], (before.iterations, before.seconds, measured.exploitability_mbb)),
    )
    writer.finish({**stored.container.header, "solve": asdict(record)})
    return StrategyFile.read(Container.parse(stored.container.name, stream.getvalue(), STRATEGY_FORMAT))
