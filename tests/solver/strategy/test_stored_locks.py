"""A lock in a file means what it meant when it was typed, whatever the parser has become since."""

import json

import pytest

from badugi_game.notation.locks import parse_lock
from badugi_game.notation.ranges import parse_range
from badugi_game.public_state import PublicState
from badugi_game.rules import Rules
from badugi_solver.strategy.stored_locks import lock_data, read_lock

START = PublicState.start(Rules())
#: In the first release's standard spelling.
RANGES = [
    *("any", "badugi", "7 tri+", "64 tri-", "K..9 tri", "865A", "32Ax+", "865A..8765", "A2**", "A***, 2Axx"),
    *("not badugi", "tri, not 7 tri+", "any, K badugi:0.0", "tri, 8 tri:0.0, 84 tri", "9 two-card-, one-card"),
    "865A..8 badugi",
]
SENTENCES = [
    "big blind never snows",
    "button never bluffs in the last betting round",
    "big blind always calls facing any bet in the last betting round",
    "big blind never folds facing a 3-bet in the third betting round with tri",
    "button always calls or raises facing a raise in the second betting round",
    "button always breaks in the last draw with K badugi",
    "big blind never draws 2 or draws 3 in the first draw",
    "button never limps at the start",
    "big blind always draws 1 at rc with 8 tri+",
]


@pytest.mark.parametrize("text", [*SENTENCES, *(f"big blind never check-raises with {terms}" for terms in RANGES)])
def test_text_and_data_read_as_the_lock_that_was_typed(text):
    typed = parse_lock(text, START)
    for stored in (text, json.loads(json.dumps(lock_data(typed)))):
        lock = read_lock(stored, START)
        assert (lock.hands == typed.hands).all()
        assert lock_data(lock) | {"text": ""} == lock_data(typed) | {"text": ""}


def test_text_that_the_first_release_wrote_and_could_not_read_opens():
    lock = read_lock("big blind never folds with AT**", START)
    assert (lock.hands == (parse_range("TA**") > 0)).all()


@pytest.mark.parametrize("text", ["", "nobody never folds", "button never sings", "button never folds with ??"])
def test_other_text_is_refused(text):
    with pytest.raises((ValueError, LookupError)):
        read_lock(text, START)
