"""Fixed tables over pairs of hand values, for the control variates of aivat.py."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from badugi_abstractions.independent_deck import draw_model
from badugi_abstractions.usual_play import usual_draws
from badugi_game.cards import HAND_SIZE, N_CARDS
from badugi_game.public_state import N_COUNTS
from badugi_game.rules import N_DRAWS, Rules
from badugi_game.values import N_VALUES, VALUE_RANKS, Vector, all_hands, deal_probabilities, value_counts, values_of

#: By draw, the big bets still to be won and lost for each unit of margin. Any numbers would leave the estimate
#: unbiased; these gave about the least variance in trials.
_LATER_BIG_BETS = (0.8, 0.6, 0.2)


@dataclass(frozen=True, eq=False)
class Margins:
    """A hand's chance of winning less its chance of losing, if both players take the usual draws to a showdown."""

    classes: NDArray[np.int32]  # (1092,): 432 classes. Badugis with the same top two cards share one.
    by_draw: NDArray[np.float32]  # (3, opponent's class, own class), from just before each draw
    later_bets: tuple[float, ...]  # by draw, in big blinds

    def by_value(self, draw_index: int) -> Vector:
        """(own value, opponent's value)"""
        return self.by_draw[draw_index].T[np.ix_(self.classes, self.classes)].astype(np.float64)


def margins_for(rules: Rules) -> Margins:
    return Margins(*_margins(), tuple(bets * rules.big_bet / rules.big_blind for bets in _LATER_BIG_BETS))


def showdown_signs() -> Vector:
    """(own value, opponent's value): 1 for a win, 0 for a tie and -1 for a loss."""
    values = np.arange(N_VALUES, dtype=np.float64)
    return np.sign(values - values[:, None])


def real_deal(ranges: Vector) -> Vector:
    """(1092, 1092): the exact chance of each pair of values when `ranges` (2, 1092) are dealt from one deck."""
    chances = _disjoint_pairs() * np.outer(*ranges / value_counts())
    return chances / chances.sum()


@cache
def _disjoint_pairs() -> Vector:
    """How many pairs of hands with no card in common have each pair of values, by inclusion and exclusion."""
    from scipy.sparse import csr_array

    hands, values, counts = all_hands().astype(np.int32), values_of(all_hands()), value_counts()
    pairs = (np.outer(counts, counts) + np.diag(counts)).astype(np.float64)
    for n_shared in range(1, HAND_SIZE):
        shape = (N_CARDS,) * n_shared
        subsets = [np.ravel_multi_index(cards, shape) for cards in combinations(hands.T, n_shared)]
        cells = (np.tile(values, len(subsets)), np.concatenate(subsets))
        holding = csr_array((np.ones(len(cells[0])), cells), (N_VALUES, N_CARDS**n_shared))
        pairs += (-1) ** n_shared * (holding @ holding.T).toarray()
    return pairs


@cache
def _margins() -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    numbers: dict[tuple[int, ...], int] = {}
    keys = [(-1, *ranks[2:]) if len(ranks) == HAND_SIZE else ranks for ranks in VALUE_RANKS]
    classes = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)
    members = ((classes == np.arange(len(numbers))[:, None]) * deal_probabilities()).astype(np.float32)
    members /= members.sum(axis=1, keepdims=True)
    margin, by_draw = showdown_signs().astype(np.float32), []
    for draw_index in reversed(range(N_DRAWS)):
        step, counts = np.eye(N_VALUES, dtype=np.float32), usual_draws(draw_index, 1)
        for count in range(1, N_COUNTS - 1):
            step[counts == count] = draw_model(draw_index, count).matrix()[counts == count]
        margin = step @ margin @ step.T
        by_draw.append((members @ margin @ members.T).T)
    return classes, np.array(by_draw[::-1], np.float32, order="C")
