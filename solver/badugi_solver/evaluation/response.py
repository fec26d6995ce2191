"""The model's exact best response to a policy, as something that can be asked about any decision.

It is far too large to tabulate, so each decision is worked out when it is asked for.
"""

from functools import lru_cache

import numpy as np

from badugi_game.public_state import PublicState
from badugi_game.values import Vector
from badugi_solver.evaluation.analysis import Analyst, Beliefs
from badugi_solver.evaluation.exploitability import BEST_RESPONSES, evs_below, root_evs_mbb
from badugi_solver.evaluation.walk import Walk, kernel_shortcut
from badugi_solver.strategy.policy import Policy

_CACHED_DECISIONS = 2048


class ResponseAnalyst(Analyst):
    """An `Analyst` for whom the player to act is the best response, and the other follows `policy`.

    `below` (subgames, 2, states) holds the EVs of `BEST_RESPONSES` at the start of each subgame.
    """

    def __init__(self, policy: Policy, below: Vector) -> None:
        super().__init__(policy)
        self.below, self._target = below, Analyst(policy)
        self._shortcuts = [kernel_shortcut(view, policy, policy) for view in BEST_RESPONSES]
        self._own_beliefs = lru_cache(_CACHED_DECISIONS // self.model.n_levels)(self._reach_of)

    @classmethod
    def to(cls, policy: Policy, threads: int | None = None, progress: bool = False) -> "ResponseAnalyst":
        return cls(policy, evs_below(policy, BEST_RESPONSES, threads, progress))

    @property
    def plays_tilt(self) -> bool:
        return False

    def results_mbb(self) -> list[float]:
        """What it wins in the model, by seat."""
        return root_evs_mbb(self.policy, BEST_RESPONSES, self.below)

    def _probabilities(self, state: PublicState) -> Vector:
        evs = self.action_evs(state)
        return (evs.argmax(axis=0) == np.arange(len(evs))[:, None]).astype(np.float64)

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
        return self.model.advance(before, index, reach * self.probabilities(before)[index])

    def walk_from(self, state: PublicState, seat: int) -> tuple[Walk, Vector, Vector]:
        policy, view, theirs = self.policy, BEST_RESPONSES[seat], self._target.beliefs(state)

        def shortcut(at: PublicState, own: Vector, opponent: Vector) -> Vector | None:
            if at.round == policy.start.round + 1 and not at.is_draw and not theirs.is_assumed(1 - seat):
                mass = self._target.beliefs(at).reach[1 - seat].sum()
                if mass > 0:
                    return self.below[policy.locate(at).subgame, seat] * (opponent.sum() / mass)
            return self._shortcuts[seat](at, own, opponent)

        return Walk(view, policy, policy, shortcut), np.zeros(self.model.n_states), theirs.ranges[1 - seat]
