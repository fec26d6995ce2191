import json
from dataclasses import replace

import numpy as np
import pytest

from badugi.advice import IN_THE_MIX
from badugi.coaching.grading import Score, grade
from badugi.strategy import core_of
from badugi_game.cards import card_names
from badugi_game.deal import Decision
from badugi_game.errors import BadugiError
from badugi_game.notation.hands import parse_cards, parse_hand
from badugi_game.notation.history import parse_history
from badugi_game.public_state import PublicState
from badugi_game.root import standard_start
from badugi_game.rules import Rules

CAP_TWO = Rules(cap=2)


def graded(strategy, hand, history, action, thrown="", rules=CAP_TWO):
    state = parse_history(history, PublicState.start(rules))
    return grade(strategy, Decision(state, parse_cards(hand), action, parse_cards(thrown)))


@pytest.mark.parametrize(
    ("chances", "values", "action", "verdict", "loss", "codes"),
    [
        ((0.012, 0.988, 0), (0, 3.8, 1), "fold", "blunder", 3.8, ["worse_action"]),
        ((0.012, 0.988, 0), (0, 3.8, 1), "call", "right", 0, ["worse_action"]),
        ((0, 0.7, 0.3), (0, 2, 2.2), "call", "mistake", 0.2, ["worse_action"]),
        ((0, 0.5, 0.5), (0, 2, 2.01), "call", "right", 0, ["toss_up"]),
        ((0, 1, 0), (0, 2, 1.99), "raise", "right", 0, ["toss_up"]),
        ((0, 1, 0), (0, 2, 1.97), "raise", "close", 0.03, []),
        ((0, 0, 1), (0, 3.08, 3), "raise", "right", 0, ["better_action"]),
        ((0, 0, 1), (0, 3.08, 3), "call", "right", 0, ["better_action"]),
        ((1, 0, 0), (0, 2, -1), "fold", "blunder", 2, ["better_action"]),
        ((1, 0, 0), (0, 2, -1), "call", "right", 0, ["better_action"]),
    ],
)
def test_a_grade_follows_the_values(small, monkeypatch, chances, values, action, verdict, loss, codes):
    rows = np.ones((1092, 1))
    table = replace(small.table(""), probabilities=rows * chances, ev_bb=rows * values, error_bb=0.02)
    monkeypatch.setattr(core_of(small), "table_at", lambda state: table)
    result = graded(small, "As2h3dTc", "", action)
    assert (result.verdict, result.loss_bb) == (verdict, pytest.approx(loss))
    assert [note.code for note in result.notes] == codes


def test_what_a_short_solve_has_left_in_the_mix_can_be_a_blunder(rough):
    table = rough.table("rc/11/kk/1")
    in_mix = table.probabilities >= IN_THE_MIX
    gaps = (np.where(in_mix, table.ev_bb, -np.inf).max(axis=1, keepdims=True) - table.ev_bb) * in_mix
    value, index = np.unravel_index(gaps.argmax(), gaps.shape)
    hand = "".join(card_names(parse_hand(table.values[value].ljust(4, "x")).example_cards))
    taken = rough.query(hand, table.history).actions[index]
    result = graded(rough, hand, table.history, taken.action, " ".join(taken.discard))
    assert result.verdict == "blunder"
    assert result.loss_bb >= gaps.max()
    assert taken.action in [note.facts["action"] for note in result.notes if note.code == "worse_action"]


def test_folding_the_best_hand_gives_up_its_whole_value(small):
    result, advice = graded(small, "As2h3d4c", "r", "fold"), small.query("As2h3d4c", "r")
    assert (result.verdict, result.best_action, result.ev_bb, result.probability) == ("blunder", "call", 0, 0)
    assert result.loss_bb == advice.ev_bb["call"] > 3
    data = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert small.query(data["hand"], data["history"]).probabilities == {
        each["action"]: each["probability"] for each in data["actions"]
    }


def test_a_draw_is_graded_by_the_cards_kept(small):
    standard, worse = (graded(small, "As2h3dKd", "rc/2", "draw1", card) for card in ("Kd", "3d"))
    assert (standard.verdict, standard.ev_bb) == ("right", small.query("As2h3dKd", "rc/2").ev_bb["draw1"])
    assert worse.verdict in ("mistake", "blunder")
    assert worse.loss_bb == worse.keep_loss_bb == pytest.approx(standard.ev_bb - worse.ev_bb)
    assert [note.code for note in worse.notes] == ["other_keep"]


def test_an_equal_keep_is_right(small):
    assert {graded(small, "As2h3d3c", "rc/2", "draw1", card).verdict for card in ("3d", "3c")} == {"right"}


def test_a_wrong_count_and_a_wrong_keep_add_up(small):
    count_only, both = (graded(small, "As2h3d5c", "rc/2", "draw1", card) for card in ("5c", "As"))
    assert count_only.keep_loss_bb == 0 < count_only.loss_bb
    assert both.loss_bb == pytest.approx(count_only.loss_bb + both.keep_loss_bb)
    assert both.keep_loss_bb > 0


def test_a_fold_when_checking_was_free(small):
    result = graded(small, "As2h3dKd", "c", "fold")
    assert result.loss_bb == small.query("As2h3dKd", "c").ev_bb[result.best_action] > 0.5
    assert result.notes[-1].code == "free_fold"


def test_answers_off_the_path_are_marked_rough(rough):
    result = graded(rough, "As2h3dKd", "rc/4", "draw1", "Kd")
    assert result.rough
    assert "off_menu" in [note["code"] for note in result.to_dict()["notes"]]
    assert not graded(rough, "As2h3dKd", "", "raise").rough


def test_the_size_of_the_chips_does_not_matter(small):
    cents = Rules(2, 0.05, 0.1, 0.1, 0.2)
    assert graded(small, "As2h3dKd", "rc/21/b", "fold", rules=cents) == graded(small, "As2h3dKd", "rc/21/b", "fold")
    spot = PublicState.start(Rules(2, 0.03, 0.1, 0.1, 0.2, 0.01), 1, 0.45).play("draw1", "draw1", "bet")
    assert standard_start(spot) == PublicState.start(CAP_TWO, 1, 900)


@pytest.mark.parametrize(
    ("history", "action", "thrown", "rules", "message"),
    [
        ("", "raise", "", Rules(cap=4), "cap 2 against 4"),
        ("", "check", "", CAP_TWO, "not legal"),
        ("rc", "draw1", "Qs", CAP_TWO, "must throw 1"),
        ("rc", "draw2", "Kd", CAP_TWO, "must throw 2"),
    ],
)
def test_bad_decisions_are_refused(small, history, action, thrown, rules, message):
    with pytest.raises(BadugiError, match=message):
        graded(small, "As2h3dKd", history, action, thrown, rules)


def test_the_score_adds_up(small):
    grades = [graded(small, "As2h3d4c", "r", action) for action in ("fold", "call")]
    assert Score.of(grades) == Score(2, 1, 0, 0, 1, grades[0].loss_bb)
    assert Score.of([]).loss_per_decision_bb == 0
