import numpy as np
import pytest

import badugi
from badugi.evaluation.opponents import OPPONENTS
from badugi.strategy import core_of
from badugi_abstractions.usual_play import kind_of_draw, usual_actions
from badugi_game.public_state import PublicState
from badugi_solver.evaluation.tabulated import count_decisions

CAP_ONE = badugi.Rules(cap=1)


def random_decisions(start, n_hands, max_draw=4):
    random = np.random.default_rng(0)
    for _ in range(n_hands):
        state = start
        while not state.is_over:
            if len(state.legal_actions) > 1:
                yield state
            legal = state.legal_actions[: max_draw + 1] if state.is_draw else state.legal_actions
            state = state.play(str(random.choice([action for action in legal if action != "fold"])))


def test_rule_based_is_the_usual_advice_after_any_history():
    policy = core_of(badugi.opponent("rule-based", rules=badugi.Rules(cap=4))).policy
    for state in random_decisions(policy.start, 60):
        usual = usual_actions(state, kind_of_draw(state.last_draw(1 - state.player)))
        assert (policy.probabilities(state)[usual, np.arange(1092)] == 1).all()


def test_the_simple_opponents_do_what_their_names_say():
    random, caller, raiser = (
        core_of(badugi.opponent(name)).policy for name in ("random", "always-call", "always-raise")
    )
    for state in random_decisions(random.start, 20):
        legal = state.legal_actions
        assert np.abs(random.probabilities(state) - 1 / len(legal)).max() < 1 / 255
        if not state.is_draw:
            assert caller.probabilities(state)[legal.index("call" if state.to_call else "check")].min() == 1
            assert raiser.probabilities(state)[-1].min() == 1


def test_an_opponent_answers_queries():
    advice = badugi.opponent("always-call", rules=CAP_ONE).query("As2h3d4c", "ck/00/kk/00/kk/00")
    assert advice.probabilities == {"check": 1, "bet": 0}
    assert advice.ev_bb["bet"] - advice.ev_bb["check"] == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize("name", OPPONENTS)
def test_the_solved_strategy_beats_every_opponent_on_a_real_deck(small, name):
    result = badugi.compare(small, name, hands=200_000, exact=False, aivat=False).real_deck
    assert result.mbb > 2 * result.ci95


@pytest.mark.parametrize(
    "answer",
    [
        lambda s: np.where(s.sizes == 4, s.actions[-1], s.actions[0]),
        lambda s: {s.actions[0]: ~s.hands("badugi"), s.actions[-1]: s.hands("badugi")},
        lambda s: np.eye(len(s.actions))[np.where(s.sizes == 4, -1, 0)],
    ],
)
def test_a_function_may_answer_in_any_form(answer):
    policy = core_of(badugi.from_function(answer, rules=CAP_ONE, max_draw=1)).policy
    assert policy.probabilities(policy.start)[:, [714, 715]].tolist() == [[0, 1], [1, 0]]


def test_a_function_sees_the_round_and_the_latest_draws():
    def share(bets, own, other):
        return (17 * len(bets) + 5 * (own or 0) + (other or 0)) / 255

    def function(s):
        first = share(s.bets, s.own_draw, s.opponent_draw)
        return {s.actions[0]: first, s.actions[1]: 1 - first}

    policy = core_of(badugi.from_function(function, rules=CAP_ONE)).policy
    for state in random_decisions(policy.start, 40):
        bets = state.stages[-2 if state.is_draw else -1]
        expected = share(bets, state.last_draw(state.player), state.last_draw(1 - state.player))
        assert policy.probabilities(state)[0] == pytest.approx(expected)


def test_a_function_of_the_whole_history_in_a_small_game():
    asked = []

    def share(history, pot):
        return (sum(history.encode()) + int(pot)) % 256 / 255

    def function(s):
        asked.append(s.history)
        return {s.actions[0]: share(s.history, s.pot_bb), s.actions[1]: 1 - share(s.history, s.pot_bb)}

    policy = core_of(badugi.from_function(function, rules=CAP_ONE, whole_history=True, max_draw=1)).policy
    # The big blind's check after a limp is forced, so it is not asked.
    assert len(asked) == len(set(asked)) == count_decisions(PublicState.start(CAP_ONE), 1) - 1
    for state in random_decisions(policy.start, 40, max_draw=1):
        assert policy.probabilities(state)[0] == pytest.approx(share(state.history, state.pot / 200))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda s: "raise", "at the first decision: 'raise' is not one of the actions here, which are fold, call"),
        (lambda s: "call", "after ck: 'call' is not one of"),
        (lambda s: [0.5, 0.4], "sum to 1, but 432A has 0.5, 0.4"),
        (lambda s: [1.5, -0.5], "0 or more"),
        (lambda s: [np.nan, 1], "sum to 1"),
        (lambda s: np.ones((2, 1092)) / 2, r"not an array of shape \(2, 1092\)"),
        (lambda s: {"call": [1, 1]}, "each of the 1,092"),
        (lambda s: None, "not None"),
        (lambda s: 1 / 0, "ZeroDivisionError"),
        (lambda s: s.history, "needs whole_history=True"),
        ("call", "needs a function"),
    ],
)
def test_a_wrong_function_is_reported_with_the_decision(function, message):
    with pytest.raises(badugi.BadugiError, match=message):
        badugi.from_function(function, rules=CAP_ONE)


def test_refusals(rough):
    with pytest.raises(badugi.BadugiError, match="a function of the whole history may have 50,000"):
        badugi.from_function(print, whole_history=True)
    with pytest.raises(badugi.BadugiError, match="choose random, always-call"):
        badugi.opponent("maniac")
    with pytest.raises(badugi.BadugiError, match="not both"):
        badugi.opponent("random", rules=CAP_ONE, like=rough)
