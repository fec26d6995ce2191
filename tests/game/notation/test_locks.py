import random

import numpy as np
import pytest

from badugi_game.errors import BadugiError
from badugi_game.notation.history import parse_history
from badugi_game.notation.locks import check_locks, parse_lock
from badugi_game.notation.ranges import parse_range
from badugi_game.public_state import DRAWS, PublicState
from badugi_game.rules import IP, OOP, Rules

START = PublicState.start(Rules())
LAST = "rc/11/kk/11/kk/11/"
# lock: (the hands bound, {history: the actions forbidden there})
CASES = {
    "bb never snows": ("not badugi", {"rc": DRAWS[:1], "rc/2": (), "r": ()}),
    "button always calls the last bet with any tri": (
        "tri",
        {LAST + "b": ("fold", "raise"), LAST + "kbr": ("fold", "raise"), LAST + "k": (), "rc/11/b": ()},
    ),
    "ip never raises in round 2 with tri": ("tri", {"rc/11/b": ("raise",), "rc/11/k": (), "": ()}),
    "oop always draws 1 at rc with 8 tri+": ("8 tri+", {"rc": ("draw0", *DRAWS[2:]), "ck": ()}),
    "button never breaks": ("badugi", {"rc/1": DRAWS[1:]}),
    "The button always breaks a badugi on the last draw": ("badugi, not 432A", {LAST[:-2]: DRAWS[:1], "rc/1": ()}),
    "big blind never bluffs": ("9 tri-, two-card, one-card", {LAST: ("bet",), LAST + "kb": ("raise",), "r": ()}),
    "sb never limps": ("any", {"": ("call",), "rr": ()}),
    "btn always raises at the start": ("any", {"": ("fold", "call"), "rr": ()}),
    "bb always raises": ("any", {"r": ("fold", "call"), "crrrr": (), "rc/11": ()}),
    "bb always folds to a raise before the draw": ("not 432A", {"r": ("call", "raise"), "rrr": ()}),
    "bb never calls": ("not 432A", {"r": ("call",)}),
    "bb never check-raises": ("any", {"rc/11/kb": ("raise",), "rc/11/br": ()}),
    "bb never 3bets with a 7 tri or A2**": ("7 tri, A2**", {"r": ("raise",), "c": ()}),
    "ip never bets or raises after the first draw": ("any", {"rc/11/k": ("bet",), "rc/11/b": ("raise",), "": ()}),
    "ip never draws 3 or 4 at draw2 with Axxx, A one-card": ("Axxx", {"rc/11/kk/1": DRAWS[3:], "rc/1": ()}),
    "bb never folds when facing a bet": ("any", {"rc/11/kb": ("fold",), "rc/11/br": ()}),
}


@pytest.mark.parametrize("text", CASES)
def test_what_a_lock_binds_and_forbids(text):
    hands, forbidden = CASES[text]
    lock = parse_lock(text, START)
    assert np.array_equal(lock.hands, parse_range(hands) > 0)
    assert {history: lock.forbidden(parse_history(history, START)) for history in forbidden} == forbidden
    again = parse_lock(lock.text, START)
    assert again == lock == parse_lock(text.upper(), START) and np.array_equal(again.hands, lock.hands)
    check_locks([lock], START)


def test_a_lock_without_a_history_sees_only_the_current_round():
    locks = [lock for text in CASES if (lock := parse_lock(text, START)).history is None]
    rng, seen = random.Random(1), {}
    for _ in range(150):
        state = START
        while not state.is_over:
            key = (state.stage, state.player, () if state.is_draw else state.stages[-1])
            forbidden = [lock.forbidden(state) for lock in locks]
            assert seen.setdefault(key, forbidden) == forbidden
            state = state.play(rng.choice([action for action in state.legal_actions if action != "fold"]))


def test_seats_follow_the_game():
    blinds, spot = PublicState.start(Rules(blind_vs_blind=True)), PublicState.start(Rules(), 3, 900)
    assert [parse_lock("bb never folds", start).seat for start in (START, blinds)] == [OOP, IP]
    lock = parse_lock("ip never snows after 2", spot)
    assert (lock.seat, lock.history) == (IP, "2") and parse_lock(lock.text, spot) == lock
    for text, start in [("button never folds", blinds), ("bb never folds", spot)]:
        with pytest.raises(BadugiError, match="write oop"):
            parse_lock(text, start)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("never snows", "write a seat"),
        ("bb never dances", "not an action"),
        ("bb never folds in round 5", "1 to 4"),
        ("bb never folds in spring", "cannot read"),
        ("bb never folds in round 2 in round 3", "more than one stage"),
        ("bb never snows in round 2", "never has that choice"),
        ("bb never folds at rr", "button's turn"),
        ("bb never folds at rf", "over"),
        ("bb never folds with tri:0.5", "no weights"),
        ("bb never breaks with tri", "no such hand"),
        ("bb always folds with 432A", "best hand"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(BadugiError, match=cause):
        parse_lock(text, START)


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["bb never folds", "bb never calls with tri"], "no action left with 32Ax"),
        (["bb never snows", "bb always stands pat at rrc/11/bc with 8 tri"], "after 'rrc/11/bc'"),
        (["bb never raises", "bb never calls at r"], "not 432A"),
    ],
)
def test_locks_that_leave_no_action_are_refused(texts, cause):
    with pytest.raises(BadugiError, match=cause):
        check_locks([parse_lock(text, START) for text in texts], START)
