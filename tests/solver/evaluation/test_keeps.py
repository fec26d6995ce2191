import random
from itertools import combinations

import numpy as np
import pytest

from badugi.strategy import core_of
from badugi_abstractions.independent_deck import DISCARDS_PER_DRAW, draw_model
from badugi_game.notation.hands import parse_cards
from badugi_game.values import N_VALUES, counting_cards, discards, value_of
from badugi_solver.evaluation.keeps import is_standard_keep, keep_gain, keep_outcomes


def enumerated(draw_index, cards, thrown):
    """The model's draw, one real card at a time."""
    keep = counting_cards([card for card in cards if card not in thrown])
    barred = set(thrown) if len(thrown) == 1 and len(counting_cards(cards)) == 4 else set()
    deck = set(range(52)) - set(keep) - barred
    blanks = {card for card in deck if any(card // 4 == k // 4 or card % 4 == k % 4 for k in keep)}
    weight = 1 - (4 - len(keep) - len(barred) + DISCARDS_PER_DRAW * draw_index) / len(blanks)
    chances = np.zeros(N_VALUES)
    for new in combinations(deck, len(thrown)):
        chances[value_of([*keep, *new])] += weight ** len(blanks.intersection(new))
    return chances / chances.sum()


@pytest.mark.parametrize(
    ("hand", "thrown"),
    [("As3h5d8c", "3h"), ("As2h7dKd", "7d"), ("As2h7dKs", "7d"), ("As3h5d8c", "As5d"), ("As2h7dKs", "2h7d")],
)
@pytest.mark.parametrize("draw_index", [0, 2])
def test_other_keeps_match_an_enumeration(hand, thrown, draw_index):
    cards, gone = parse_cards(hand), parse_cards(thrown)
    assert not is_standard_keep(cards, gone)
    assert keep_outcomes(draw_index, cards, gone) == pytest.approx(enumerated(draw_index, cards, gone), abs=1e-12)


def test_the_standard_keep_gets_its_table_value(small):
    rng, analyst = random.Random(1), core_of(small).analyst
    for history in ("rc", "rc/2", "rc/21/kbc", "rc/11/kk/11/kk/1"):
        state = core_of(small).decision(history)
        for count in range(5):
            after = analyst.hand_evs(state.play(f"draw{count}"), state.player)
            for cards in [parse_cards("As3h5d8c"), *(rng.sample(range(52), 4) for _ in range(10))]:
                value = keep_outcomes(state.round, cards, discards(cards, count)) @ after
                assert value == pytest.approx(analyst.action_evs(state)[count, value_of(cards)], abs=1e-4)


def test_throwing_everything_is_the_model_s_row():
    cards = parse_cards("As3h5d8c")
    assert keep_outcomes(1, cards, cards) == pytest.approx(draw_model(1, 4).matrix()[value_of(cards)])


def test_worse_keeps_cost_more(small):
    state, hands = core_of(small).decision("rc"), ("As2h3d3c", "As2h3d6d", "As2h3dKd", "As2h3d2d")
    same, six, king, two_cards = (
        keep_gain(core_of(small).analyst, state, parse_cards(h), parse_cards("3d")) for h in hands
    )
    assert same == 0 > six > max(king, two_cards)
