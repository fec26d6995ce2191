"""Seeded properties of all the readers: they read what they print, drop nothing, and neither crash nor stall."""

import json
import random
import time
import warnings
from contextlib import suppress

import pytest

from badugi_game.cards import RANKS, card_names
from badugi_game.errors import BadugiError
from badugi_game.locks import VERBS
from badugi_game.notation.hands import Hand, parse_hand
from badugi_game.notation.history import STAGE_WORDS, parse_history
from badugi_game.notation.locks import parse_lock
from badugi_game.notation.ranges import understand_range
from badugi_game.notation.text_files import decode_text
from badugi_game.public_state import PublicState
from badugi_game.rules import Rules
from badugi_game.values import N_VALUES, value_group

START = PublicState.start(Rules())
STRAYS = ["foo", "?", "%", "&", "=", "$", "^", "~", "é", "猫", "top", "suited", "no", "only", "15%", "!", "@", "0.3x"]
PIECES = [
    *'A2457TKxrshdcbk0139*+-,;:@%.()[]/ \t\n"#!<',
    *("10", "..", " tri", " badugi", "not ", " or ", " and ", " or better", "pat ", "以下", "ダイ", "ダイヤの", "二枚"),
    *("hand,weight\n", " with ", " at ", " in round ", " facing ", "bb ", "bet", "draw", "٣", "\x00", "\ud800", "1e9"),
]


def some_hand(rng):
    return "".join(card_names(rng.sample(range(52), 4))) if rng.random() < 0.5 else str(Hand(rng.randrange(N_VALUES)))


def some_range(rng, weights=("", "", ":0.5", ":1e-05")):
    def term():
        value = rng.randrange(N_VALUES)
        stars = "".join(rng.sample(RANKS, rng.randint(1, 3))).ljust(4, "*")
        directed = rng.choice([value_group(value), str(Hand(value))]) + rng.choice(["", "+", "-"])
        body = rng.choice([stars, "TA**", directed, directed, some_hand(rng), "8..5 badugi", "tri"])
        return f"not {body}" if rng.random() < 0.15 else body + rng.choice(weights)

    return ", ".join(term() for _ in range(rng.randint(1, 4)))


def some_history(rng):
    state = START
    while not state.is_over and rng.random() < 0.9:
        state = state.play(rng.choice(state.legal_actions[state.to_call > 0 :]))
    return state.history


def some_lock(rng):
    conditions = [f"in the {rng.choice(STAGE_WORDS)}", "facing a raise", f"at {some_history(rng) or 'the start'}"]
    chosen = [*rng.sample(conditions, rng.randint(0, 1)), f"with {some_range(rng, [''])}"]
    return " ".join([rng.choice(["bb", "ip"]), rng.choice(["always", "never"]), rng.choice(list(VERBS)), *chosen])


def read_hand(text):
    return str(parse_hand(text)), parse_hand(text)


def read_range(text):
    found = understand_range(text, keep_suits=True)
    return found.text, (found.weights.tolist(), found.suited)


def read_history(text):
    state = parse_history(text, START)
    return state.history, state


def read_lock(text):
    with warnings.catch_warnings(action="ignore"):
        lock = parse_lock(text, START)
    return lock.text, (lock, lock.hands.tolist())


#: Each reader gives the standard spelling and the meaning.
READERS = {read_hand: some_hand, read_range: some_range, read_history: some_history, read_lock: some_lock}
each_reader = pytest.mark.parametrize("read", READERS)


def readable_texts(read, rng, count):
    found = []
    for _ in range(20 * count):
        with suppress(BadugiError):
            read(text := READERS[read](rng))
            found.append(text)
        if len(found) == count:
            return found
    raise AssertionError("too few of the texts can be read")


@each_reader
def test_printing_and_reading_again_is_the_identity(read):
    for text in readable_texts(read, random.Random(1), 120):
        printed, meaning = read(text)
        assert read(printed) == (printed, meaning), text


@each_reader
def test_a_stray_token_is_refused_or_changes_what_is_said_back(read):
    rng = random.Random(2)
    for text in readable_texts(read, rng, 40):
        clean = read(text)
        for stray in STRAYS:
            at = rng.choice([0, len(text), rng.randint(0, len(text))])
            gap = rng.choice(["", " ", ", "])
            with suppress(BadugiError):
                assert read(dirty := text[:at] + gap + stray + gap + text[at:]) != clean, dirty


@each_reader
def test_mutated_text_is_read_again_or_refused_with_a_code(read):
    rng = random.Random(3)
    for text in readable_texts(read, rng, 40) * 15:
        for _ in range(rng.randint(1, 3)):
            at = rng.randint(0, len(text))
            text = text[:at] + rng.choice(["", *PIECES]) + text[at + rng.choice([0, 0, 1, 4]) :]
        try:
            printed, meaning = read(text)
        except BadugiError as error:
            assert error.code != "error" and json.dumps(error.to_dict()), text
        else:
            assert read(printed) == (printed, meaning), text


@pytest.mark.parametrize(
    "run", [" ", "\r", "1", ",", "(", "-", "a", "0,1", " or", "\t", "\u0301\u0316", "ﾞ\u0301", "./"]
)
def test_long_runs_take_no_quadratic_time(run):
    """In quadratic time, each of these texts would take minutes."""
    started = time.process_time()
    text = "tri" + run * (190_000 // len(run)) + "?"
    with suppress(BadugiError):
        understand_range(text)
    assert decode_text(text.encode()).endswith("?")
    assert time.process_time() - started < 10
