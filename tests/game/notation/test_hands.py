import contextlib

import pytest
from hypothesis import given, settings, strategies as st

from badugi_game.cards import RANKS, card_names
from badugi_game.errors import BadugiError
from badugi_game.notation.hands import Hand, parse_cards, parse_hand
from badugi_game.values import N_VALUES, value_name, value_of

SEEDED = settings(derandomize=True, deadline=None, max_examples=200)
SUIT_FORMS = ["c ♣ ♧ ♣️", "d ♦ ♢ ♦️", "h ♥ ♡ ❤ ❤️ ♥️", "s ♠ ♤ ♠️"]
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)} | {0x20: 0x3000}


def dressed(data, names):
    opening, closing = data.draw(st.sampled_from(["  ", "[]", "()", "「」"]))
    text = opening + data.draw(st.sampled_from(["", " ", ",", ", ", "-", "][", "、"])).join(names) + closing
    text = data.draw(st.sampled_from([str, str.upper, str.lower, str.swapcase]))(text)
    return text.translate(FULL_WIDTH) if data.draw(st.booleans()) else text


@SEEDED
@given(st.lists(st.integers(0, 51), min_size=4, max_size=4, unique=True), st.data())
def test_every_form_with_suits_reads_as_the_clean_one(cards, data):
    ten, order = data.draw(st.sampled_from(["T", "10"])), data.draw(st.sampled_from([1, -1]))
    suits = [data.draw(st.sampled_from(SUIT_FORMS[card % 4].split())) for card in cards]
    names = [
        "".join([RANKS[card // 4].replace("T", ten), suit][::order]) for card, suit in zip(cards, suits, strict=True)
    ]
    assert parse_hand(dressed(data, names)) == Hand(value_of(cards), tuple(cards))


@SEEDED
@given(st.integers(0, N_VALUES - 1), st.data())
def test_every_form_without_suits_reads_as_the_clean_one(value, data):
    name = value_name(value)
    name = name.ljust(4, "x") if len(name) == 1 or data.draw(st.booleans()) else name
    ten = data.draw(st.sampled_from(["T", "10"]))
    names = [letter.replace("T", ten) for letter in data.draw(st.permutations(name))]
    names += ["r"] * (len(value_name(value)) == 4 and data.draw(st.booleans()))
    assert parse_hand(dressed(data, names)) == Hand(value)


@SEEDED
@given(st.text("AK2310xrshdc♠*+ ,é", max_size=10))
def test_any_text_is_a_possible_hand_or_is_refused(text):
    with contextlib.suppress(BadugiError):
        hand = parse_hand(text)
        assert parse_hand(str(hand)) == hand


def test_playing_card_pictures():
    assert parse_hand("🂡🂲🃍🃞") == parse_hand("As2hQdKc")


def test_every_value_has_example_cards():
    for value in range(N_VALUES):
        cards = Hand(value).example_cards
        assert len(set(cards)) == 4 and value_of(cards) == value
    assert card_names(parse_hand("Kd3d2hAs").example_cards) == ["Kd", "3d", "2h", "As"]


def test_discard_names():
    assert parse_hand("865A").discard_names(1) == ["8"]
    assert parse_hand("A2").discard_names(3) == ["x", "x", "2"]
    assert parse_hand("KdAs3d2h").discard_names(0) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("AsAs2h3d", "duplicate card: As"),
        ("As2h3d4c5s", "five cards"),
        ("A2345", "five cards"),
        ("As2h3d", "three cards"),
        ("A2x", "three cards"),
        ("AA23", "repeats the rank A"),
        *[(text, "is a range") for text in ("7 tri+", "A2**", "8..5 badugi", "7ダイ", "any", "A23x:0.5")],
        *[(text, "lone rank.*quotes") for text in ("7", "10")],
        ("As2h3dK", "rank .* and a suit"),
        ("1234", "the ace is A"),
        ("A23r", "four ranks"),
        ("xxxx", "no rank"),
        (" ", "empty"),
        (None, "must be text"),
        pytest.param("A" * 5000, "at most", id="long"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(BadugiError, match=cause):
        parse_hand(text)


def test_any_number_of_cards():
    assert parse_cards(" ".join(card_names(range(52)))) == tuple(range(52))
    with pytest.raises(BadugiError, match="suit"):
        parse_cards("K Q")
