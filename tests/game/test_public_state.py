import pytest

from badugi_game.errors import BadugiError
from badugi_game.public_state import PublicState
from badugi_game.rules import IP, OOP, Rules

START = PublicState.start(Rules())


def walk_round(root):
    decisions, exits = [root], []
    for state in decisions:
        for child in map(state.play, state.legal_actions):
            if child.folder is None:
                (decisions if child.stage == root.stage else exits).append(child)
    return decisions, exits


@pytest.mark.parametrize(("stage", "counts"), [(0, (10, 9)), (2, (12, 11)), (4, (12, 11)), (6, (12, 11)), (1, (6, 25))])
def test_decisions_and_exits_of_each_stage(stage, counts):
    assert tuple(map(len, walk_round(PublicState.start(Rules(), stage, 800)))) == counts


@pytest.mark.parametrize(
    ("stage", "cap", "most"), [(0, 5, 1000), (2, 5, 1000), (4, 5, 2000), (0, 4, 800), (6, 4, 1600)]
)
def test_the_cap(stage, cap, most):
    decisions, _ = walk_round(PublicState.start(Rules(cap=cap), stage, 800))
    assert max(max(state.bets) for state in decisions) == most
    assert {state.legal_actions for state in decisions if max(state.bets) == most} == {("fold", "call")}


def test_a_player_who_can_check_is_not_offered_a_fold():
    assert START.play("call").legal_actions == ("check", "raise")
    assert START.play("call", "check", "draw1", "draw1").legal_actions == ("check", "bet")


@pytest.mark.parametrize(("blind_vs_blind", "first"), [(False, IP), (True, OOP)])
def test_order_of_play(blind_vs_blind, first):
    start = PublicState.start(Rules(blind_vs_blind=blind_vs_blind))
    line = ["raise", "call", "draw2", "draw1", "check"]
    assert [start.play(*line[:n]).player for n in range(6)] == [first, 1 - first, OOP, IP, OOP, IP]


def test_pot_stakes_and_draws():
    state = PublicState.start(Rules(ante=10)).play("raise", "call", "draw2", "draw0", "bet", "raise")
    assert (state.pot, state.to_call, state.stake(OOP), state.stake(IP)) == (1420, 200, 610, 810)
    assert (state.history, state.draws, state.last_draw(OOP), state.last_draw(IP)) == ("rc/20/br", ((2, 0),), 2, 0)


def test_a_hand_ends_with_a_fold_or_a_showdown():
    showdown = START.play("call", "check", *["draw1", "draw1", "check", "check"] * 3)
    assert showdown.is_over and showdown.folder is None and showdown.legal_actions == ()
    assert START.play("fold").folder == IP
    with pytest.raises(BadugiError, match="the hand is over"):
        START.play("fold", "call")


@pytest.mark.parametrize(("stage", "pot"), [(7, 800), (-1, 800), (1, 0), (1, float("nan"))])
def test_impossible_spots_are_refused(stage, pot):
    with pytest.raises(BadugiError):
        PublicState.start(Rules(), stage, pot)
