"""Kuhn poker through the real kernels: the solver knows the cards only through a `CardModel`."""

from contextlib import closing

import numpy as np
import pytest

from badugi_abstractions.buckets import Buckets
from badugi_abstractions.card_model import CardModel
from badugi_abstractions.tree import Layout
from badugi_game.public_state import PublicState
from badugi_game.rules import IP, OOP, STAGES, Rules
from badugi_solver.evaluation.exploitability import SELF_PLAY, root_evs_mbb
from badugi_solver.evaluation.walk import KernelCall, View, Walk, block_evs
from badugi_solver.strategy.policy import Policy, TableBlock
from badugi_solver.training.problem import Problem
from badugi_solver.training.regrets import Rounding
from badugi_solver.training.shard import Shard
from badugi_solver.training.trainer import Trainer


class Kuhn(CardModel):
    """Three cards. The pair weight is 0 for the same card and 1.5 for different ones, so it averages 1."""

    number, name, n_values = 0, "Kuhn poker", 3

    def terms(self, seen):
        return np.tile(np.sqrt(1.5) * (np.eye(3) - 1 / 3), self.n_levels)

    def usual_actions(self, state, opponent_kind):
        return np.zeros(3, np.int64)

    def draw(self, draw_index, seen, count):
        raise AssertionError("Kuhn poker has no draw")


@pytest.fixture(scope="module")
def solved():
    """Antes of one and a single bet of one are a last round with a cap of one."""
    start, model = PublicState.start(Rules(cap=1, big_bet=200), STAGES.index("bet4"), 400), Kuhn()
    problem = Problem(start, np.full((2, 3), 1 / 3), model=model)
    layout = Layout(start, Buckets.lossless(model), np.zeros((0, 2), np.uint8))
    with closing(Shard(layout, {})) as shard:
        trainer = Trainer(problem, layout, shard)
        for _ in range(2000):
            trainer.iterate()
        return Policy(problem, trainer.trunk.rounded(trainer.ranges, Rounding())[0], None), trainer.measure(Rounding())


def test_the_first_player_loses_an_eighteenth(solved):
    policy, measured = solved
    assert root_evs_mbb(policy, SELF_PLAY, None) == pytest.approx([-1000 / 18, 1000 / 18], abs=0.1)
    assert 0 <= measured.exploitability_mbb < 1


def test_the_second_player_has_the_one_equilibrium_strategy(solved):
    """Kuhn (1950): call a third of queens, and bluff a third of jacks."""
    policy, _ = solved
    assert policy.probabilities(policy.start.play("bet"))[1] == pytest.approx([1, 1 / 3, 0], abs=0.01)
    assert policy.probabilities(policy.start.play("check"))[1] == pytest.approx([1, 0, 1 / 3], abs=0.01)


@pytest.mark.parametrize("seat", [OOP, IP])
def test_the_evaluating_kernel_weighs_pairs_as_the_plain_walk_does(solved, seat):
    policy, view, ranges = solved[0], View(seat, best_from=0), np.array([[0.2, 0.3, 0.5], [0.6, 0.1, 0.3]])
    call = KernelCall.of(view, policy.start, (None, TableBlock(policy.trunk, 0)), ranges, policy.model)
    assert block_evs(call) == pytest.approx(Walk(view, policy, policy).evs(policy.start, *ranges), abs=1e-6)
