"""What a policy implies at one decision: both ranges, what each action is worth, and equity. All in the model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from badugi_abstractions.betting import FIRST_LINE
from badugi_abstractions.card_model import MAX_SEEN, Holdings
from badugi_abstractions.usual_play import kind_of_draw, usual_draws
from badugi_game.cards import HAND_SIZE
from badugi_game.locks import Lock, has_frequencies, locked_shares
from badugi_game.public_state import N_COUNTS, PublicState
from badugi_game.rules import IP, N_DRAWS, OOP
from badugi_game.values import Vector
from badugi_solver.evaluation.solve_error import solve_error
from badugi_solver.evaluation.tilted_evs import shifted_evs, without_model_gap
from badugi_solver.evaluation.walk import Shortcut, View, Walk, kernel_shortcut
from badugi_solver.features import counts_of
from badugi_solver.masks import forbidden_bits
from badugi_solver.strategy.policy import Policy

#: In an assumed range, the weight of a hand that the usual advice would not play this way.
_UNUSUAL_WEIGHT = 0.05
#: The pair weight is linear, so it can pass below 0 where both players have seen very many cards.
_LEAST_FACED = 0.01
#: EVs closer than this, in big blinds, differ by rounding alone, and the more passive action is taken.
_TIE = 1e-5
#: In a model without levels. One with levels remembers fewer, in about the same memory.
_CACHED_DECISIONS = 512


@dataclass(frozen=True, eq=False)
class Beliefs:
    """Both players' hands at a point of the game, (2, states) by seat.

    A count above the menu is taken by the hands that take the menu's largest.
    """

    reach: Vector  # the chance of starting with a hand and playing it here, given the other's actions
    ranges: Vector  # `reach` scaled to sum to 1, or an assumption where it is empty; before the pair weight

    def is_assumed(self, seat: int) -> bool:
        """Whether `seat` has done something that the policy never does."""
        return not self.reach[seat].any()


class Analyst:
    """Answers for one policy, with recent ones remembered. Treat the arrays as read-only."""

    def __init__(self, policy: Policy, locks: Sequence[Lock] = (), is_fitted: bool = False) -> None:
        self.policy, self.model, self.locks, self._is_fitted = policy, policy.model, locks, is_fitted
        self._shortcuts = [kernel_shortcut(View(seat), policy, policy) for seat in (OOP, IP)]
        n_cached = _CACHED_DECISIONS // self.model.n_levels
        self.beliefs = lru_cache(4 * n_cached)(self._beliefs)
        self.action_evs = lru_cache(n_cached)(self._action_evs)
        self.probabilities = lru_cache(n_cached)(self._probabilities)

    @property
    def plays_tilt(self) -> bool:
        """Whether the player to act tells apart the holdings of a level."""
        return self.policy.is_tilted

    def tilted_play(self, state: PublicState, holding: Holdings) -> tuple[Vector, Vector] | None:
        """(legal actions,): how a tilted policy plays one real `holding`, and EVs that agree with that.

        None for a value that never gets here. Real cards can arrive at a level that the tables do not bring, and
        with a value that fitted tables do not bring.
        """
        reach = self.model.by_value(self.beliefs(state).reach[state.player])
        if not (reach[holding.values[0]] or self._is_fitted):
            return None
        (private,), can_fold = self.model.states_of(holding), state.legal_actions[0] == "fold"
        chances, evs = self.policy.probabilities_of(state, holding)[:, 0], self.action_evs(state)[:, private]
        if (steps := self.policy.tilt_of(state, holding)) and steps.is_tilted[0]:
            gains = steps.gains_bb(counts_of(holding.seen))[:, 0]
            evs = shifted_evs(evs, self.policy.probabilities(state)[:, private], chances, gains, can_fold)
        return chances, without_model_gap(evs, chances, np.isfinite(self._allowed_evs(state)[:, private]), can_fold)

    def line_frequency(self, state: PublicState) -> float:
        """How often self-play reaches `state`."""
        if self.policy.locate(state).read_as:
            return 0.0
        dealt = self.model.frequency(self.policy.start, self.policy.ranges)
        return max(0.0, self.model.frequency(state, self.beliefs(state).reach) / dealt)

    def shares(self, state: PublicState, seat: int) -> Vector:
        """(states,): each one's share of `seat`'s range, allowing for how much of the other range it blocks."""
        ranges = self.beliefs(state).ranges
        if self.model.n_levels == 1:
            return ranges[seat]
        held = ranges[seat] * self.model.faced(state, seat, ranges[1 - seat]).clip(_LEAST_FACED)
        return held / held.sum()

    def level_shares(self, state: PublicState, seat: int) -> Vector:
        """(levels, values): how each value in `seat`'s range splits among the levels. One that is not in it splits
        as it does when nothing else is known."""
        held = self.shares(state, seat).reshape(self.model.n_levels, -1)
        held = np.where(held.any(axis=0), held, self.model.level_shares(state.seen[seat]))
        return held / held.sum(axis=0)

    def mean_by_value(self, state: PublicState, seat: int, figures: Vector) -> Vector:
        """(..., states) of `seat`'s as (..., values): the mean over what they may have seen here."""
        return self.model.by_value(figures * self.level_shares(state, seat).ravel())

    def hand_evs(self, state: PublicState, seat: int) -> Vector:
        """(states,): what each hand of `seat`, to act or not, is worth in big blinds from `state` on."""
        walk, own, opponent = self.walk_from(state, seat)
        return walk.evs(state, own, opponent) / self.model.faced(state, seat, opponent) + state.stake_bb(seat)

    def equity(self, state: PublicState, seat: int) -> Vector:
        """(states,): each hand's share of the pot against the other range if nobody bets again, badugis stand pat and
        other hands draw by the usual advice."""
        opponent = self.beliefs(state).ranges[1 - seat]
        model, counts = self.model, range(N_COUNTS)

        def usual(draw: PublicState) -> NDArray[np.int64]:
            return model.tiled(usual_draws(draw.round, 1))

        for draw in _draws_to_come(state, 1 - seat):
            opponent = np.sum([model.advance(draw, n, opponent * (usual(draw) == n)) for n in counts], 0)
        end = replace(state, seen=(_seen_at_showdown(state, OOP), _seen_at_showdown(state, IP)))
        faced = model.faced(end, seat, opponent)
        won = (faced + model.margin(end, seat, opponent)) / 2
        for draw in reversed(_draws_to_come(state, seat)):
            won, faced = (
                np.choose(usual(draw), [model.expect(draw, n, part) for n in counts]) for part in (won, faced)
            )
        return (won / faced.clip(_LEAST_FACED)).clip(0, 1)

    def _beliefs(self, state: PublicState) -> Beliefs:
        if not state.actions:
            return Beliefs(self.policy.ranges, self.policy.ranges)
        before, action = self.policy.start.play(*state.actions[:-1]), state.actions[-1]
        known, seat = self.beliefs(before), before.player
        index = min(before.legal_actions.index(action), self.policy.n_choices(before) - 1)
        chances = self.policy.probabilities(before)[index]
        reach, ranges = known.reach.copy(), known.ranges.copy()
        reach[seat] = self.model.advance(before, index, reach[seat] * chances)
        if not (ranges[seat] * chances).any() or known.is_assumed(seat):
            usual = self.model.tiled(self.model.usual_actions(before, kind_of_draw(before.last_draw(1 - seat))))
            chances = np.where(usual == index, 1, _UNUSUAL_WEIGHT)
        # Those hands get as many new cards as were really drawn, except in the trunk, whose kept EVs must hold.
        drawn = index if before.round == self.policy.start.round else before.legal_actions.index(action)
        held = self.model.advance(before, drawn, ranges[seat] * chances)
        ranges[seat] = held / held.sum()
        return Beliefs(reach, ranges)

    def _action_evs(self, state: PublicState) -> Vector:
        """(legal actions, states): each action's worth in big blinds from the decision on, so folding is 0."""
        walk, own, opponent = self.walk_from(state, state.player)
        evs = walk.action_evs(state, own, opponent) / self.model.faced(state, state.player, opponent)
        evs += state.stake_bb(state.player)
        if state.legal_actions[0] == "fold":
            evs[0] = 0
        return evs

    def error_bb(self, state: PublicState) -> float:
        """The solve's error at this decision. Actions whose EVs are this close are equally good."""
        shares = self.shares(state, state.player) * (not self.beliefs(state).is_assumed(state.player))
        return solve_error(self._allowed_evs(state), self.policy.probabilities(state), shares)

    def _allowed_evs(self, state: PublicState) -> Vector:
        order = np.arange(len(state.legal_actions))[:, None]
        allowed = self.model.tiled(forbidden_bits(state, self.locks)) >> order & 1 == 0
        if has_frequencies(self.locks):  # the solve chose only among the other actions
            free = allowed & (self._locked_shares(state) == 0)
            allowed = np.where(free.any(axis=0), free, allowed)
        return np.where(allowed, self.action_evs(state), -np.inf)

    def _locked_shares(self, state: PublicState) -> Vector:
        return self.model.tiled(locked_shares(state, self.locks))

    def _probabilities(self, state: PublicState) -> Vector:
        """The policy's (legal actions, states), except for a hand which never gets here.

        That takes the usual action if it is within the solve's error of the best, and otherwise the best.
        """
        chances, absent = self.policy.probabilities(state), self.beliefs(state).reach[state.player] == 0
        if absent.any():
            evs = self._allowed_evs(state)
            gaps = evs.max(axis=0) - evs
            usual = self.model.tiled(self.model.usual_actions(state, kind_of_draw(state.last_draw(1 - state.player))))
            usual_will_do = np.choose(usual, gaps) <= self.error_bb(state)
            chosen = np.where(usual_will_do, usual, (gaps <= _TIE).argmax(axis=0))
            advised = (np.arange(len(chances))[:, None] == chosen).astype(np.float64)
            if has_frequencies(self.locks):
                shares = self._locked_shares(state)
                advised = shares + advised * (1 - shares.sum(axis=0)).clip(0)
            chances = np.where(absent, advised, chances)
        return chances

    def walk_from(self, state: PublicState, seat: int) -> tuple[Walk, Vector, Vector]:
        """The walk that values `seat`'s hands from `state`, with their own reach and the opponent's range there."""
        beliefs, view, shortcut = self.beliefs(state), View(seat), self._shortcuts[seat]
        if not beliefs.is_assumed(1 - seat) and self.policy.viewed_in is None:
            shortcut = self._kept_evs_first(seat, shortcut)
        return Walk(view, self.policy, self.policy, shortcut), beliefs.reach[seat], beliefs.ranges[1 - seat]

    def _kept_evs_first(self, seat: int, otherwise: Shortcut) -> Shortcut:
        """The file's EVs hold only against the opponent's true range."""
        policy = self.policy

        def shortcut(state: PublicState, own: Vector, opponent: Vector) -> Vector | None:
            if state.round == policy.start.round + 1:
                location = policy.locate(state)
                kept = policy.table_at(location).evs if state.is_draw else policy.trunk.evs
                if kept is not None:
                    row = FIRST_LINE - location.node if state.is_draw else location.subgame
                    return kept[row, seat].astype(np.float64) * opponent.sum()
            return otherwise(state, own, opponent)

        return shortcut


def _seen_at_showdown(state: PublicState, seat: int) -> int:
    return min(state.seen[seat] + len(_draws_to_come(state, seat)), MAX_SEEN)


def _draws_to_come(state: PublicState, seat: int) -> list[PublicState]:
    """A stand-in for each of `seat`'s draws from `state` on."""
    has_drawn = state.is_draw and (seat, state.player) == (OOP, IP)
    indexes = range(state.round + has_drawn, N_DRAWS)
    # Each is taken to follow draws of one card, as most do.
    seen = [(min(state.seen[seat] + n, MAX_SEEN - HAND_SIZE),) * 2 for n in range(len(indexes))]
    return [
        replace(state, stage=2 * i + 1, player=seat, folder=None, seen=n) for i, n in zip(indexes, seen, strict=True)
    ]
