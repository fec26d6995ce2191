import hashlib
import math

import numpy as np
import pytest

from badugi_abstractions.card_aware import CardAware
from badugi_abstractions.card_model import Holdings
from badugi_abstractions.levels import make_levels
from badugi_game.values import N_VALUES, all_hands, counting_cards, deal_probabilities, value_of


@pytest.fixture(scope="module")
def model():
    return CardAware(make_levels(6), 0)


def random_holdings(seen, n):
    cards = np.random.default_rng(seen).permuted(np.tile(np.arange(52), (n, 1)), axis=1)
    return Holdings(cards[:, :4], cards[:, 4:seen])


@pytest.mark.parametrize("seen", [4, 5, 9, 16])
def test_a_state_is_the_value_and_the_level_of_the_cards_that_do_not_count(model, seen):
    holdings, levels = random_holdings(seen, 200), model.levels
    for cards, state in zip(holdings.seen.tolist(), model.states_of(holdings), strict=True):
        ranks = [card // 4 for card in set(cards) - set(counting_cards(cards[:4]))]
        low, middle = (levels.directions[axis, ranks].sum() > levels.cuts[len(ranks), axis] for axis in (0, 1))
        assert divmod(state, N_VALUES) == (2 * low.sum() + middle.sum(), value_of(cards[:4]))


def test_the_deal_gives_each_state_its_share_of_all_hands(model):
    counts = np.bincount(model.states_of(Holdings(all_hands(), all_hands()[:, :0])), minlength=model.n_states)
    np.testing.assert_allclose(model.spread(deal_probabilities(), 4), counts / counts.sum(), atol=1e-15)


@pytest.mark.parametrize("count", [1, 2, 3, 4])
@pytest.mark.parametrize(("seen", "draws_before"), [(4, 0), (7, 0), (12, 0), (4, 2), (8, 1)])
def test_draws_conserve_mass_and_carry_evs_back_as_they_carry_ranges_on(seen, draws_before, count):
    model = CardAware(make_levels(6), draws_before)
    draw, (reach, evs) = model.draw(2, seen, count), np.random.default_rng(0).random((2, model.n_states))
    np.testing.assert_allclose(draw.backward(np.ones(model.n_states)), 1, atol=1e-6)
    assert draw.forward(reach).sum() == pytest.approx(reach.sum())
    assert draw.forward(reach) @ evs == pytest.approx(reach @ draw.backward(evs))


@pytest.mark.parametrize(("ours", "theirs"), [(4, 4), (7, 5), (9, 9)])
def test_the_pair_weight_follows_how_often_real_cards_clash(model, ours, theirs):
    """Pairs dealt from private decks, in fifths by their weight, against the share of them that hold no card twice."""
    first, second = random_holdings(ours, 60_000), random_holdings(theirs, 60_001)
    second = Holdings(second.hands[1:], second.discarded[1:])
    terms = [model.terms(side.seen.shape[1])[:, model.states_of(side)] for side in (first, second)]
    weights = 1 - (terms[0] * terms[1]).sum(axis=0)
    # Given the ranks, the chance of no clash is a product over the ranks of the ways to avoid our suits.
    counts = [(side.seen[..., None] // 4 == np.arange(13)).sum(axis=1) for side in (first, second)]
    avoiding = np.array([[math.comb(4 - a, b) / math.comb(4, b) for b in range(5)] for a in range(5)])
    exact = avoiding[counts[0], counts[1]].prod(axis=1) * math.comb(52, theirs) / math.comb(52 - ours, theirs)
    fifths = np.array_split(weights.argsort(), 5)
    found, wanted = (np.array([table[part].mean() for part in fifths]) for table in (weights, exact))
    np.testing.assert_allclose(found, wanted, atol=0.15 * np.ptp(wanted))


def test_model_2_is_frozen(model):
    """Files that name it are valued by these terms and draws. They store their grid, which new files must refine."""
    grid = b"".join(table.astype("<i4").tobytes() for table in (model.levels.directions, model.levels.cuts))
    assert hashlib.sha256(grid).hexdigest()[:16] == "baaa5763706bf3b3"
    waves = np.cos(np.arange(model.n_states)), np.sin(np.arange(model.n_states) / 7)
    terms = [model.terms(seen) @ waves[1] for seen in (4, 9, 16)]
    models = (model, CardAware(model.levels, 1))
    draws = [
        [waves[0] @ each.draw(2, seen, count).backward(waves[1]) for count in (1, 2, 3, 4)]
        for each, seen in ((models[0], 4), (models[0], 11), (models[1], 6))
    ]
    shares = [model.level_shares(seen).ravel() @ waves[1] for seen in (4, 9)]
    pinned_terms = [
        [-3.2384447, 1.5601328, -2.5777453],
        [-8.207309, 5.3682457, -0.9013512],
        [-15.2955754, 6.3673817, -1.7991478],
    ]
    pinned_draws = [
        [2.8181347, 0.0968454, -0.3856776, 0.0488849],
        [0.1202601, -0.3796376, -1.1559409, 0.0620157],
        [0.6125454, -0.5030117, -0.8598345, 0.0548651],
    ]
    np.testing.assert_allclose(terms, pinned_terms, atol=1e-6)
    np.testing.assert_allclose(draws, pinned_draws, atol=1e-6)
    assert shares == pytest.approx([-0.9927222, 0.0542466], abs=1e-6)
