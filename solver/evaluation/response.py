"""The model's exact best response to a policy, as something that can be asked about any decision.

It is far too large to tabulate, so each decision is worked out when it is asked for.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from abstractions.draws import Vector
from game.public_state import PublicState
from game.values import N_VALUES
from solver.evaluation.analysis import Analyst, Beliefs
from solver.evaluation.exploitability import BEST_RESPONSES, all_subgame_values, root_values_mbb, subgame_ranges
from solver.evaluation.memoised import is_memoisable, memoised_shortcut
from solver.evaluation.walk import View, Walk, advance, kernel_shortcut
from solver.strategy.policy import Policy

_CACHED_DECISIONS = 2048


def values_below(policy: Policy, views: Sequence[View], threads: int | None = None, progress: bool = False) -> Vector:
    """`all_subgame_values`, with a memory if the policy allows one."""
    if not is_memoisable(policy):
        return all_subgame_values(policy, views, threads, progress)
    ranges = subgame_ranges(policy)
    below = np.zeros((len(ranges), len(views), N_VALUES))
    for column, view in enumerate(views):
        walk = Walk(view, policy, policy, memoised_shortcut(view, policy, policy))
        for index, reach in enumerate(ranges):
            if reach[view.seat].any() or not view.reached_only:
                start = policy.layout.subgame_start(index)
                below[index, column] = walk.values(start, reach[view.seat], reach[1 - view.seat])
    return below


class BestResponse(Analyst):
    """An `Analyst` for whom the player to act is the best response, and the other follows `policy`.

    `below` (subgames, 2, 1092) holds the values of `BEST_RESPONSES` at the start of each subgame.
    """

    def __init__(self, policy: Policy, below: Vector) -> None:
        super().__init__(policy)
        self.below, self._target = below, Analyst(policy)
        self._own_beliefs = lru_cache(_CACHED_DECISIONS)(self._reach_of)

    @classmethod
    def to(cls, policy: Policy, threads: int | None = None, progress: bool = False) -> "BestResponse":
        return cls(policy, values_below(policy, BEST_RESPONSES, threads, progress))

    def results_mbb(self) -> list[float]:
        """What it wins in the model, by seat."""
        return root_values_mbb(self.policy, BEST_RESPONSES, self.below)

    def _probabilities(self, state: PublicState) -> Vector:
        values = self.action_values(state)
        return (values.argmax(axis=0) == np.arange(len(values))[:, None]).astype(np.float64)

    def _beliefs(self, state: PublicState) -> Beliefs:
        seat, theirs = state.player, self._target.beliefs(state)
        reach, ranges = theirs.reach.copy(), theirs.ranges.copy()
        reach[seat] = self._own_beliefs(state, seat)
        if reach[seat].any():
            ranges[seat] = reach[seat] / reach[seat].sum()
        return Beliefs(reach, ranges)

    def _reach_of(self, state: PublicState, seat: int) -> Vector:
        if not state.actions:
            return self.policy.ranges[seat]
        before = self.policy.start.play(*state.actions[:-1])
        reach, index = self._own_beliefs(before, seat), before.legal_actions.index(state.actions[-1])
        if before.player != seat or not reach.any():
            return reach
        return advance(before, index, reach * self.probabilities(before)[index])

    def walk_from(self, state: PublicState, seat: int) -> tuple[Walk, Vector, Vector]:
        policy, view, theirs = self.policy, BEST_RESPONSES[seat], self._target.beliefs(state)
        otherwise = (memoised_shortcut if is_memoisable(policy) else kernel_shortcut)(view, policy, policy)

        def shortcut(at: PublicState, own: Vector, opponent: Vector) -> Vector | None:
            if at.round == policy.start.round + 1 and not at.is_draw and not theirs.is_assumed(1 - seat):
                mass = self._target.beliefs(at).reach[1 - seat].sum()
                if mass > 0:
                    return self.below[policy.position(at).subgame, seat] * (opponent.sum() / mass)
            return otherwise(at, own, opponent)

        return Walk(view, policy, policy, shortcut), np.zeros(N_VALUES), theirs.ranges[1 - seat]
