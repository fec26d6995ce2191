"""What a policy implies at one decision: both ranges, what each action is worth, and equity. All in the model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from abstractions import draws
from abstractions.betting import FIRST_LINE
from abstractions.draws import N_COUNTS, Vector
from abstractions.usual_play import kind_of_draw, usual_actions, usual_draws
from game.locks import Lock
from game.public_state import PublicState
from game.rules import IP, N_DRAWS, OOP
from solver.evaluation.walk import Shortcut, View, Walk, advance, kernel_shortcut, showdown_margin, stake_of
from solver.masks import forbidden_bits
from solver.strategy.policy import Policy

#: In an assumed range, the weight of a hand that the usual advice would not play this way.
_UNUSUAL_WEIGHT = 0.05
#: Values closer than this, in big blinds, count as equal: the usual advice decides, and then the more passive action.
_TIE = 1e-5
_CACHED_DECISIONS = 512


@dataclass(frozen=True, eq=False)
class Beliefs:
    """Both players' hands at a point of the game, (2, 1092) by seat.

    A count above the menu is taken by the hands that take the menu's largest.
    """

    reach: Vector  # the chance of starting with a hand and playing it here, given the other's actions
    ranges: Vector  # `reach` scaled to sum to 1, or an assumption where it is empty

    def is_assumed(self, seat: int) -> bool:
        """Whether `seat` has done something that the policy never does."""
        return not self.reach[seat].any()


class Analyst:
    """Answers for one policy, with recent ones remembered. Treat the arrays as read-only."""

    def __init__(self, policy: Policy, locks: Sequence[Lock] = ()) -> None:
        self.policy, self.locks = policy, locks
        self.beliefs = lru_cache(4 * _CACHED_DECISIONS)(self._beliefs)
        self.action_values = lru_cache(_CACHED_DECISIONS)(self._action_values)
        self.probabilities = lru_cache(_CACHED_DECISIONS)(self._probabilities)

    def line_frequency(self, state: PublicState) -> float:
        """How often self-play reaches `state`."""
        return 0.0 if self.policy.position(state).read_as else float(self.beliefs(state).reach.sum(axis=1).prod())

    def hand_values(self, state: PublicState, seat: int) -> Vector:
        """(1092,): what each hand of `seat`, to act or not, is worth in big blinds from `state` on."""
        walk, own, opponent = self.walk_from(state, seat)
        return walk.values(state, own, opponent) / opponent.sum() + stake_of(state, seat)

    def values_after_draw(self, state: PublicState, count: int) -> Vector:
        """(1092,): what each *new* hand is worth to the player who takes `count` cards at `state`."""
        return self.hand_values(state.play(state.legal_actions[count]), state.player)

    def equity(self, state: PublicState, seat: int) -> Vector:
        """(1092,): each hand's share of the pot against the other range if nobody bets again, badugis stand pat and
        other hands draw by the usual advice."""
        opponent = self.beliefs(state).ranges[1 - seat]
        for draw_index in _draws_to_come(state, 1 - seat):
            takes = usual_draws(draw_index, 1)
            opponent = np.sum([draws.forward(draw_index, n, opponent * (takes == n)) for n in range(N_COUNTS)], axis=0)
        shares = (1 + showdown_margin(opponent)) / 2
        for draw_index in reversed(_draws_to_come(state, seat)):
            shares = np.choose(
                usual_draws(draw_index, 1), [draws.backward(draw_index, n, shares) for n in range(N_COUNTS)]
            )
        return shares.clip(0, 1)

    def _beliefs(self, state: PublicState) -> Beliefs:
        if not state.actions:
            return Beliefs(self.policy.ranges, self.policy.ranges)
        before, action = self.policy.start.play(*state.actions[:-1]), state.actions[-1]
        known, seat = self.beliefs(before), before.player
        index = min(before.legal_actions.index(action), self.policy.n_choices(before) - 1)
        chances = self.policy.probabilities(before)[index]
        reach, ranges = known.reach.copy(), known.ranges.copy()
        reach[seat] = advance(before, index, reach[seat] * chances)
        if not (ranges[seat] * chances).any() or known.is_assumed(seat):
            usual = usual_actions(before, kind_of_draw(before.last_draw(1 - seat)))
            chances = np.where(usual == index, 1, _UNUSUAL_WEIGHT)
        # Those hands get as many new cards as were really drawn, except in the trunk, whose kept values must hold.
        drawn = index if before.round == self.policy.start.round else before.legal_actions.index(action)
        held = advance(before, drawn, ranges[seat] * chances)
        ranges[seat] = held / held.sum()
        return Beliefs(reach, ranges)

    def _action_values(self, state: PublicState) -> Vector:
        """(legal actions, 1092): each action's worth in big blinds from the decision on, so folding is 0."""
        walk, own, opponent = self.walk_from(state, state.player)
        values = walk.action_values(state, own, opponent) / opponent.sum() + stake_of(state, state.player)
        if state.legal_actions[0] == "fold":
            values[0] = 0
        return values

    def _probabilities(self, state: PublicState) -> Vector:
        """The policy's (legal actions, 1092), except that a hand which never gets here takes its best action."""
        chances, absent = self.policy.probabilities(state), self.beliefs(state).reach[state.player] == 0
        if absent.any():
            order = np.arange(len(chances))[:, None]
            allowed = forbidden_bits(state, self.locks) >> order & 1 == 0
            values = np.where(allowed, self.action_values(state), -np.inf)
            usual = usual_actions(state, kind_of_draw(state.last_draw(1 - state.player)))
            best = ((values >= values.max(axis=0) - _TIE) * (1 + (order == usual))).argmax(axis=0)
            chances = np.where(absent, order == best, chances)
        return chances

    def walk_from(self, state: PublicState, seat: int) -> tuple[Walk, Vector, Vector]:
        """The walk that values `seat`'s hands from `state`, with their own reach and the opponent's range there."""
        beliefs, view = self.beliefs(state), View(seat)
        shortcut = kernel_shortcut(view, self.policy, self.policy)
        if not beliefs.is_assumed(1 - seat):
            shortcut = self._kept_values_first(seat, shortcut)
        return Walk(view, self.policy, self.policy, shortcut), beliefs.reach[seat], beliefs.ranges[1 - seat]

    def _kept_values_first(self, seat: int, otherwise: Shortcut) -> Shortcut:
        """The file's values hold only against the opponent's true range."""
        policy = self.policy

        def shortcut(state: PublicState, own: Vector, opponent: Vector) -> Vector | None:
            if state.round == policy.start.round + 1:
                position = policy.position(state)
                kept = policy.table_at(position).values if state.is_draw else policy.trunk.values
                if kept is not None:
                    row = FIRST_LINE - position.node if state.is_draw else position.subgame
                    return kept[row, seat].astype(np.float64) * opponent.sum()
            return otherwise(state, own, opponent)

        return shortcut


def _draws_to_come(state: PublicState, seat: int) -> range:
    has_drawn = state.is_draw and (seat, state.player) == (OOP, IP)
    return range(state.round + has_drawn, N_DRAWS)
