from itertools import combinations

import numpy as np
import pytest

from badugi_abstractions.card_aware import model_for
from badugi_abstractions.card_model import Holdings
from badugi_game.notation.hands import parse_cards, parse_hand
from badugi_game.public_state import PublicState
from badugi_game.rules import Rules
from badugi_game.values import N_VALUES
from badugi_solver.evaluation.level_odds import level_odds

MODEL = model_for(6, PublicState.start(Rules()))
HAND = parse_hand("6s4h2dKd")


def usual(seen):
    return MODEL.level_shares(seen)[:, HAND.value]


def test_missing_discards_are_close_to_an_enumeration_of_them():
    known = parse_cards("Ac")
    deck = [card for card in range(52) if card not in (*HAND.cards, *known)]
    thrown = np.array([(*known, *pair) for pair in combinations(deck, 2)])
    levels = MODEL.states_of(Holdings(np.tile(HAND.cards, (len(thrown), 1)), thrown)) // N_VALUES
    # Spare cards lean to the high ranks, which an even enumeration ignores.
    assert level_odds(MODEL, 7, HAND, known, usual(7)) == pytest.approx(np.bincount(levels) / len(levels), abs=0.08)


def test_the_play_so_far_moves_the_odds_but_cannot_overrule_the_cards():
    only_low = np.array([0, 0, 0, 0, 0.5, 0.5])
    assert level_odds(MODEL, 9, HAND, (), only_low)[4:].sum() == pytest.approx(1)
    assert level_odds(MODEL, 7, HAND, parse_cards("Kc Qc"), only_low)[4:].sum() == 0
    assert level_odds(MODEL, 6, HAND, parse_cards("Kc Qc"), only_low).tolist() == [0, 1, 0, 0, 0, 0]


def test_a_hand_without_suits_uses_the_discards_given():
    hand = parse_hand("642x")
    assert level_odds(MODEL, 6, hand, (), usual(6)).tolist() == usual(6).tolist()
    low, high = (level_odds(MODEL, 6, hand, parse_cards(cards), usual(6)) for cards in ("Ac 3c", "Kc Qc"))
    assert low[:2].sum() == high[4:].sum() == 0
    assert min(low[4:].sum(), high[:2].sum()) > 0.6
