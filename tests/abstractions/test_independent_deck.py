"""The draw model against enumeration of real cards.

``python -m tests.abstractions.test_independent_deck`` prints the size of the differences at the first draw.
"""

import hashlib
from itertools import combinations

import numpy as np
import pytest

from badugi_abstractions.betting import usual_table
from badugi_abstractions.independent_deck import INDEPENDENT_DECK, draw_model
from badugi_game.cards import N_CARDS
from badugi_game.rules import MAX_CAP, N_DRAWS, Rules
from badugi_game.values import N_VALUES, VALUE_SIZES, all_hands, deal_probabilities, discards, value_name, values_of

VALUE_NAMED = {value_name(value): value for value in range(N_VALUES)}
BADUGIS, TRIS = VALUE_SIZES == 4, VALUE_SIZES == 3


def real_outcomes(hand, count):
    """The chance of each value when `hand` throws `count` cards and takes as many of the 48 that it has not seen."""
    kept = sorted(set(hand) - set(discards(hand, count)))
    new = np.array(list(combinations(sorted(set(range(N_CARDS)) - set(hand)), count)))
    hands = np.column_stack([np.tile(np.array(kept, int), (len(new), 1)), new])
    return np.bincount(values_of(hands), minlength=N_VALUES) / len(new)


def real_and_model(size, count, n_hands):
    """Outcomes (hands, 1092) for a seeded sample of the hands in which `size` cards count."""
    values = values_of(all_hands())
    sample = np.random.default_rng(size).choice(np.flatnonzero(VALUE_SIZES[values] == size), n_hands, replace=False)
    real = np.array([real_outcomes(hand, count) for hand in all_hands()[sample].tolist()])
    return real, draw_model(0, count).matrix()[values[sample]], values[sample]


def test_breaking_a_badugi_is_exact():
    real, model, _ = real_and_model(4, 1, 300)
    np.testing.assert_allclose(model, real, atol=1e-12)


def test_one_card_to_a_tri_makes_each_badugi_exactly():
    real, model, before = real_and_model(3, 1, 300)
    np.testing.assert_allclose(model[:, BADUGIS], real[:, BADUGIS], atol=1e-12)
    # The card thrown is never one that would improve the tri, but the model thins all 39 blanks evenly.
    improved = TRIS & (np.arange(N_VALUES) < before[:, None])
    np.testing.assert_allclose(model[improved], real[improved] * 38 / 39, atol=1e-12)


@pytest.mark.parametrize(("size", "count"), [(2, 2), (3, 2), (2, 3), (1, 3)])
def test_drawing_more_makes_each_size_of_hand_about_as_often(size, count):
    real, model, _ = real_and_model(size, count, 12)
    for made in (BADUGIS, TRIS):
        assert model[:, made].sum(axis=1).mean() == pytest.approx(real[:, made].sum(axis=1).mean(), abs=0.02)


def test_drawing_four_is_a_new_deal():
    np.testing.assert_allclose(draw_model(2, 4).matrix(), np.tile(deal_probabilities(), (N_VALUES, 1)), atol=1e-12)


@pytest.mark.parametrize(("draw_index", "unseen"), [(0, 48), (1, 46.6), (2, 45.2)])
def test_a_tri_has_ten_outs_and_a_broken_badugi_nine(draw_index, unseen):
    hits = draw_model(draw_index, 1).backward(BADUGIS.astype(float))
    np.testing.assert_allclose(hits[TRIS], 10 / unseen)
    np.testing.assert_allclose(hits[BADUGIS], 9 / unseen)
    assert draw_model(draw_index, 1).matrix()[VALUE_NAMED["K32A"], VALUE_NAMED["K32A"]] == 0


@pytest.mark.parametrize("count", range(1, 5))
@pytest.mark.parametrize("draw_index", range(N_DRAWS))
def test_both_directions_are_products_with_one_stochastic_matrix(draw_index, count):
    matrix, vector = draw_model(draw_index, count).matrix(), np.random.default_rng(0).random(N_VALUES)
    assert matrix.min() >= 0
    np.testing.assert_allclose(matrix.sum(axis=1), 1)
    np.testing.assert_allclose(draw_model(draw_index, count).forward(vector), vector @ matrix, atol=1e-10)
    np.testing.assert_allclose(draw_model(draw_index, count).backward(vector), matrix @ vector, atol=1e-10)


def print_differences():
    equity = 1 - np.cumsum(deal_probabilities()) + deal_probabilities() / 2
    print("counting cards, cards drawn, hands: total variation (mean, largest); badugi and equity (model, real)")
    for size, count in ((4, 1), (3, 1), (2, 1), (4, 2), (3, 2), (2, 2), (2, 3), (1, 3), (1, 4)):
        n_hands = (2000, 500, 100, 10)[count - 1]
        real, model, _ = real_and_model(size, count, n_hands)
        distance = np.abs(model - real).sum(axis=1) / 2
        figures = [(rows @ what).mean() for what in (BADUGIS, equity) for rows in (model, real)]
        print(size, count, n_hands, *(f"{figure:.2%}" for figure in (distance.mean(), distance.max(), *figures)))


def test_model_1_is_frozen():
    """Released files are valued by these draws, and fall back on this advice. Changing either changes their meaning."""
    advice = b"".join(
        usual_table(INDEPENDENT_DECK, Rules(cap))[..., :N_VALUES].tobytes() for cap in range(1, MAX_CAP + 1)
    )
    assert hashlib.sha256(advice).hexdigest()[:16] == "9fa6e1ce2d4dc2f9"
    waves = np.cos(np.arange(N_VALUES)), np.sin(np.arange(N_VALUES) / 7)
    found = [
        waves[0] @ draw_model(index, count).backward(waves[1]) for index in range(N_DRAWS) for count in (1, 2, 3, 4)
    ]
    pinned = [
        [1.7276415659, 0.8547850502, -0.3803006034, 0.0011099219],
        [1.6340128804, 0.9059269107, -0.4262916976, 0.0011099219],
        [1.5345841878, 0.9580154877, -0.4790808232, 0.0011099219],
    ]
    assert found == pytest.approx(np.ravel(pinned), abs=1e-9)


if __name__ == "__main__":
    print_differences()
