from itertools import combinations, permutations
from math import comb

import numpy as np
import pytest

from badugi_solver.features import (
    CONSTANT,
    PAIR_WEIGHT,
    RANK_COUNTS,
    RANK_PAIRS,
    SUIT_PAIRS,
    scales,
)
from badugi_solver.real_deck.holdings import the_deck


def bits(sets):
    return np.bitwise_or.reduce(np.uint64(1) << np.asarray(sets, np.uint64), axis=-1)


def features(sets):
    return the_deck().features(bits(sets), np.shape(sets)[-1]).astype(float)


def random_sets(n_sets, size):
    return np.random.default_rng(size).random((n_sets, 52)).argsort(axis=1)[:, :size]


def exact_weights(cards, others):
    """Counted over the 24 namings of the suits."""
    renamed = bits([cards // 4 * 4 + np.array(suits)[cards % 4] for suits in permutations(range(4))])
    disjoint = (renamed[:, None] & bits(others) == 0).mean(axis=0)
    return disjoint * comb(52, others.shape[1]) / comb(52 - len(cards), others.shape[1])


@pytest.mark.parametrize("size", [4, 9, 16])
def test_the_kernel_counts_what_numpy_counts(size):
    sets = np.vstack([random_sets(200, size), np.arange(size), np.arange(52).reshape(13, 4).T.ravel()[:size]])
    ranks, suits = (sets[:, :, None] // 4 == np.arange(13)).sum(1), (sets[:, :, None] % 4 == np.arange(4)).sum(1)
    counts = np.zeros((len(sets), 16))
    counts[:, CONSTANT], counts[:, RANK_COUNTS] = 1, ranks
    counts[:, SUIT_PAIRS], counts[:, RANK_PAIRS] = ((n * (n - 1) / 2).sum(axis=1) for n in (suits, ranks))
    factor, offset = scales()[size, :2]
    assert features(sets) == pytest.approx(counts * factor + offset, abs=1e-5)


@pytest.mark.parametrize("size", [4, 7, 12])
def test_the_pair_weight_agrees_with_exact_counts_of_disjoint_hands(size):
    """Over all 270,725 hands, those that fit beside some cards have just the features that the weight gives them."""
    hands = the_deck().dealt["seen"]
    theirs = the_deck().features(hands, 4).astype(float)
    for cards in random_sets(3, size):
        weights = theirs @ PAIR_WEIGHT @ features([cards])[0]
        assert weights @ theirs / len(hands) == pytest.approx(theirs[hands & bits(cards) == 0].mean(axis=0), abs=1e-5)


def test_the_pair_weight_explains_most_of_card_removal():
    others = random_sets(3000, 6)
    exact = np.array([exact_weights(cards, others) for cards in random_sets(20, 7)])
    approximate = features(random_sets(20, 7)) @ PAIR_WEIGHT @ features(others).T
    assert np.var(exact - approximate) < 0.2 * np.var(exact)


def test_a_draw_keeps_the_expectation_of_every_feature():
    cards = random_sets(1, 6)[0].tolist()
    after = [[*cards, *new] for new in combinations(set(range(52)) - set(cards), 2)]
    assert features(after).mean(axis=0) == pytest.approx(features([cards])[0], abs=1e-5)
