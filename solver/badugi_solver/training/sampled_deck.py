"""The private deck that tilts are trained on: draws counted on real holdings, with what they do to the features.

The holdings are those of the usual advice, so they have about the dead outs that real ones do. No file depends on this
model. A strategy trained on it is stored, valued and measured in the card-aware model.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from badugi_abstractions.card_model import CardModel, Draw
from badugi_abstractions.usual_play import usual_actions, usual_draws
from badugi_game.cards import HAND_SIZE
from badugi_game.public_state import PublicState
from badugi_game.rules import N_DRAWS
from badugi_game.values import N_VALUES, VALUE_SIZES, Vector
from badugi_solver.features import RANK_COUNTS, RANK_PAIRS, SUIT_PAIRS
from badugi_solver.real_deck.holdings import POOL_SIZE, Outcomes, Pools, outcomes_of, pools_of, the_deck

#: The chances of drawing one card fewer than the usual advice, as many, and one more.
_STRAYING = (0.05, 0.9, 0.05)


class SampledDeck(CardModel):
    number, name, n_values, counts_cards = 0, "sampled deck", N_VALUES, True

    def draw(self, draw_index: int, seen: int, count: int) -> Draw:
        return _draw(seen, count)

    def usual_actions(self, state: PublicState, opponent_kind: int) -> NDArray[np.int64]:
        return usual_actions(state, opponent_kind)


SAMPLED_DECK = SampledDeck()


@cache
def outcomes(seen: int, count: int) -> Outcomes:
    """A draw leaves the features' expectation as it was, so what sampling has added to the shifts is taken off."""
    found = outcomes_of(_pools(), seen, count, POOL_SIZE)
    drift = np.add.reduceat(found.shifts, found.starts[:-1]).repeat(np.diff(found.starts), axis=0)
    found.shifts[:] -= drift * found.chances[:, None]
    return found


@cache
def spread_of_features(seen: int) -> Vector:
    """(16,): how much each varies among holdings of one value, as a share of what a rank's count does."""
    pools, deck = _pools(), the_deck()
    common = np.argsort(-pools.met[seen] * (VALUE_SIZES < HAND_SIZE), kind="stable")[:100]
    variances = deck.features(pools.holdings["seen"][seen, common], seen).var(axis=1).mean(axis=0, dtype=np.float64)
    spread = np.zeros_like(variances)
    spread[RANK_COUNTS] = 1
    spread[[SUIT_PAIRS, RANK_PAIRS]] = variances[[SUIT_PAIRS, RANK_PAIRS]] / variances[RANK_COUNTS].mean()
    return spread


@cache
def _draw(seen: int, count: int) -> Draw:
    found = outcomes(seen, count)
    chances = np.zeros((len(found.starts) - 1, N_VALUES), np.float32)
    chances[np.arange(len(chances)).repeat(np.diff(found.starts)), found.values] = found.chances
    return Draw(chances, found.kinds[None], np.ones((1, N_VALUES)), np.zeros(N_VALUES))  # type: ignore[arg-type]


@cache
def _pools() -> Pools:
    deck, random = the_deck(), np.random.RandomState(0)  # NumPy keeps this generator's stream fixed
    met = [deck.dealt[random.permutation(len(deck.dealt))]]
    for draw_index in range(N_DRAWS - 1):
        counts = usual_draws(draw_index, 1)[met[-1]["hand"]["value"]] + random.choice(3, len(met[0]), p=_STRAYING) - 1
        met.append(deck.drawn(met[-1], counts.clip(0, HAND_SIZE), draw_index))
    return pools_of(np.column_stack(met))
