import random
from collections import Counter

import numpy as np
import pytest

import badugi
from badugi.strategy import core_of
from badugi_game.notation.hands import parse_cards

HAND, HISTORY = [0, 5, 10, 49], "ck/11/kk/11"


@pytest.mark.parametrize(
    ("hands", "discarded", "code"),
    [
        (HAND, [[1, 2]], "not_card_array"),
        ([HAND, HAND[:3]], [[1, 2]] * 2, "not_card_array"),
        ([[0.0, 5, 10, 49]], [[1, 2]], "not_card_array"),
        ("As2h3dKd", None, "not_card_array"),
        ([HAND[:3]], [[1, 2]], "bad_card_shapes"),
        ([HAND], [[1, 2]] * 2, "bad_card_shapes"),
        ([HAND], [[1, 52]], "not_card_number"),
        ([HAND], [[-1, 2]], "not_card_number"),
        ([HAND] * 2, [[1, 2], [1, 5]], "card_repeated_in_row"),
        ([HAND], [[1]], "too_few_discards"),
        ([HAND], None, "too_few_discards"),
        ([HAND], [[1, 2, 3]], "too_many_discards"),
    ],
)
def test_bad_arrays_are_refused(aware, hands, discarded, code):
    with pytest.raises(badugi.BadugiError) as caught:
        aware.probabilities(HISTORY, hands, discarded)
    assert caught.value.code == code


@pytest.mark.parametrize(
    ("hand", "options", "code"),
    [
        ("A23x", {"discarded": "Kc Qc"}, "play_needs_suits"),
        ("As2h3dKd", {}, "too_few_discards"),
        ("As2h3dKd", {"discarded": "Kd Qc"}, "discards_held"),
        ("As2h3dKd", {"discarded": "Kc Qc", "rng": "1"}, "bad_rng"),
    ],
)
def test_bad_text_is_refused(aware, hand, options, code):
    with pytest.raises(badugi.BadugiError) as caught:
        aware.act(hand, HISTORY, **options)
    assert caught.value.code == code


def test_discards_that_leave_no_suits_for_the_hand_are_refused(aware):
    assert aware.query("A2xx", "ck/41", discarded="Ac Ad Ah 2c").by_cards
    with pytest.raises(badugi.BadugiError, match="no suits are left"):
        aware.query("A2xx", "ck/41", discarded="Ac Ad Ah As")


def test_many_holdings_are_played_as_each_is_alone(aware, rough):
    cards = np.random.default_rng(0).permuted(np.tile(np.arange(52, dtype=np.uint8), (40, 1)), axis=1)
    chances = aware.probabilities(HISTORY, cards[:, :4], cards[:, 4:6])
    assert chances.tolist() == [aware.probabilities(HISTORY, [row[:4]], [row[4:6]])[0].tolist() for row in cards]
    assert chances.sum(axis=1) == pytest.approx(1)
    assert aware.probabilities(HISTORY, cards[:0, :4], cards[:0, 4:6]).shape == (0, 2)
    blind = rough.probabilities(HISTORY, cards[:, :4])
    assert blind.tolist() == rough.probabilities(HISTORY, cards[:, :4], cards[:, 4:6]).tolist()


@pytest.mark.parametrize("rng", [random.Random(0), np.random.default_rng(0)])
def test_act_samples_the_probabilities_and_builds_no_table(rough_path, rng):
    strategy = badugi.load(rough_path)
    (chances,) = strategy.probabilities("rc", [parse_cards("As2h9dKd")])
    moves = Counter(strategy.act("As2h9dKd", "rc", rng=rng) for _ in range(1000))
    expected = [badugi.Move(f"draw{count}", ("Kd", "9d", "2h", "As")[:count]) for count in range(5)]
    assert [moves[move] / 1000 for move in expected] == pytest.approx(chances, abs=0.05)
    assert np.sort(chances)[-2] > 0.05
    assert core_of(strategy).analyst.action_evs.cache_info().misses == 0
