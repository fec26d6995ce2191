"""Answers from a strategy with a tilt, through every feature that gives one."""

import json
import random
from unittest import mock

import numpy as np
import pytest
from click.testing import CliRunner

import badugi
from badugi.cli import main
from badugi.coaching.drills import DrillSession
from badugi.coaching.grading import grade
from badugi.strategy import core_of
from badugi.web.record import Record
from badugi.web.study import Study
from badugi.web.views import advice_view
from badugi_abstractions.card_model import Holdings
from badugi_game.cards import card_names
from badugi_game.deal import Deal, Decision
from badugi_game.histories import phh_text
from badugi_game.notation.hands import parse_cards, parse_hand
from badugi_solver.evaluation.tilted_evs import MODEL_GAP_BB, shifted_evs, without_model_gap
from badugi_solver.features import counts_of, counts_of_one
from badugi_solver.strategy.tilt import FIXED
from badugi_solver.training.regrets import Rounding
from badugi_solver.training.settings import Settings

APPROXIMATE = "which approximate"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """The whole game at cap 1, barely trained, and calibrated on few holdings."""
    path = tmp_path_factory.mktemp("tilted") / "tilted.badugi"
    options = {"abstraction": badugi.Abstraction.uniform(8, 1), "iterations": 12, "threads": 1, "progress": False}
    with mock.patch.object(Settings, "rounding", Rounding(holdings=20_000)):
        badugi.solve(cap=1, levels=3, tilt=True, locks="bb never snows", output=path, **options)
    return path


@pytest.fixture(scope="module")
def tilted(path):
    return badugi.load(path)


@pytest.fixture(scope="module")
def played(tilted):
    """Decisions of self-play."""
    decisions = []
    for seed in range(12):
        deal, rng = Deal.shuffled(core_of(tilted).start, seed), random.Random(seed)
        while not deal.is_over:
            hand, discarded = typed(deal.hands[deal.player]), typed(deal.discarded[deal.player])
            decisions.append(deal.play(tilted.act(hand, deal.state.history, discarded=discarded, rng=rng).action))
    return decisions


def typed(cards):
    return "".join(card_names(cards))


def ask(strategy, decision):
    return strategy.query(typed(decision.cards), decision.state.history, discarded=typed(decision.thrown_earlier))


def codes(answer):
    return [note.code for note in answer.notes]


def test_one_holding_is_played_as_it_is_among_many(tilted, played):
    rng, policy = np.random.default_rng(0), core_of(tilted).policy
    for state in {decision.state.history: decision.state for decision in played}.values():
        cards = np.array([rng.permutation(52)[: state.seen[state.player]] for _ in range(20)])
        singly = [policy.probabilities_of(state, Holdings.of_one(row[:4], row[4:]))[:, 0] for row in cards]
        assert np.array_equal(singly, tilted.probabilities(state.history, cards[:, :4], cards[:, 4:]))
        assert [counts_of_one(row) for row in cards.tolist()] == counts_of(cards).tolist()


def test_live_play_on_any_line_is_the_policy_and_unpacks_no_subgame(tilted, path, monkeypatch):
    monkeypatch.setattr("badugi_solver.strategy.file._PACKED_BYTES", 2)  # room for two subgames
    monkeypatch.setattr("badugi_solver.strategy.policy._PLACES_KEPT", 5)
    live, rng, policy = badugi.load(path), np.random.default_rng(0), core_of(tilted).policy
    unpacking = mock.patch("badugi_solver.strategy.file.read_table", side_effect=AssertionError)
    for _ in range(15):
        state = policy.start
        while not state.is_over:
            cards = np.array([rng.permutation(52)[: state.seen[state.player]] for _ in range(4)])
            expected = policy.probabilities_of(state, Holdings(cards[:, :4], cards[:, 4:])).T
            with unpacking:
                assert np.array_equal(live.probabilities(state.history, cards[:, :4], cards[:, 4:]), expected)
                for row, chances in zip(cards, expected, strict=True):
                    move = live.act(typed(row[:4]), state.history, discarded=typed(row[4:]), rng=1)
                    assert move.action == state.legal_actions[(chances.cumsum() <= random.Random(1).random()).sum()]
            state = state.play(rng.choice([action for action in state.legal_actions if action != "fold"]).item())


def test_every_card_gives_the_real_play_and_values_that_agree_with_it(tilted, played):
    core, n_tilted = core_of(tilted), 0
    for decision in played:
        advice, holding = ask(tilted, decision), Holdings.of_one(decision.cards, decision.thrown_earlier)
        chances, evs = (np.array(list(each.values())) for each in (advice.probabilities, advice.ev_bb))
        assert np.array_equal(chances, core.policy.probabilities_of(decision.state, holding)[:, 0])
        assert advice.ev_bb.get("fold", 0) == 0 and not advice.by_cards
        assert not {"tilt_averaged", "absent_hand"} & set(codes(advice))
        leads = evs - evs[chances.argmax()]
        assert not ((leads > 0) & (leads <= MODEL_GAP_BB - 0.1)).any()
        graded = grade(tilted, decision)
        assert (graded.ev_bb, graded.probability) == (advice.ev_bb[graded.action], advice.probabilities[graded.action])
        steps = core.policy.tilt_of(decision.state, holding)
        if steps and steps.is_tilted[0] and len(evs) == 2:
            gain = steps.gains_bb(counts_of(holding.seen))[0, 0] if chances.max() == 1 else 0
            assert evs[1] - evs[0] == pytest.approx(gain) and graded.verdict == "right"
            n_tilted += 1
    assert n_tilted > 10


def test_a_step_shows_its_gain_whatever_follows_it():
    level, evs = np.array([0.3, 0.5, 0.2]), np.array([0.0, -0.4, 0.6])
    assert shifted_evs(evs, level, np.eye(3)[1], np.array([0.3, -0.5]), True) == pytest.approx([0, 0.3, -0.2])
    assert shifted_evs(evs, level, np.eye(3)[0], np.array([-0.3, np.nan]), True) == pytest.approx([0, -1.3, -0.3])
    assert shifted_evs(evs, level, np.array([0, 0.5, 0.5]), np.array([0.3, 0.1]), True) == pytest.approx([0, 0.3, 0.3])
    # A count beyond the menu moves with the largest in it, and standing pat is never worth less than a fold.
    draws = shifted_evs(np.array([0.1, 0.1, -1]), np.array([0.1, 0.9, 0]), np.eye(3)[1], np.array([1.0]), False)
    assert draws == pytest.approx([0, 1, -0.1])


def test_what_a_lock_costs_is_not_taken_for_a_gap():
    evs = np.array([1.0, 1.1])
    assert without_model_gap(evs, np.eye(2)[0], np.array([True, False]), False).tolist() == [1.0, 1.1]


def test_missing_cards_give_the_average_and_say_so(tilted):
    advice, table = tilted.query("642x", "ck"), tilted.table("ck")
    assert list(advice.ev_bb.values()) == pytest.approx(table.ev_bb[table.values.index("642")])
    assert advice.by_cards and "tilt_averaged" in codes(advice) and "tilt_averaged" in codes(table)


def test_an_action_that_the_cards_choose_is_not_blamed_on_training(tilted, played):
    core, found = core_of(tilted), set()
    for state in dict.fromkeys(decision.state for decision in played if len(decision.state.legal_actions) == 2):
        table = tilted.table(state.history)
        for value in np.flatnonzero(table.probabilities.min(axis=1) > 0.1)[::40]:
            name = table.values[value].ljust(4, "x")
            steps = core.policy.tilt_of(state, Holdings.of_one(parse_hand(name).example_cards, ()))
            notes = {"suits_some_cards", "worse_action"} & set(codes(tilted.query(name, state.history)))
            assert notes <= {"suits_some_cards" if steps and steps.thresholds[0, 0] < FIXED else "worse_action"}
            found |= notes
        if len(found) == 2:
            break
    assert "suits_some_cards" in found


def test_a_value_that_never_gets_here_goes_by_its_values(tilted):
    advice = tilted.query("2s2h2d2c", "ck/01")
    assert "absent_hand" in codes(advice) and max(advice.probabilities.values()) == 1


def test_a_card_that_stands_in_does_not_change_a_grade(tilted):
    start = core_of(tilted).start
    first, second = (Decision(start, parse_cards(hand), "call") for hand in ("2s5h9dKs", "2s5h9d9c"))
    assert grade(tilted, first).actions != grade(tilted, second).actions
    assert grade(tilted, first, has_stand_in=True).actions == grade(tilted, second, has_stand_in=True).actions


def test_the_app_the_trainer_and_review_use_the_cards(tilted, path, played, tmp_path):
    late = max(played, key=lambda decision: len(decision.thrown_earlier))
    view = advice_view(tilted, late.state.history, typed(late.cards), typed(late.thrown_earlier))
    assert view["actions"] == ask(tilted, late).to_dict()["actions"]
    assert Study([tilted], {}, Record()).catalog.listing()[0]["is_tilted"]

    deal = Deal.shuffled(core_of(tilted).start, 1)
    while not deal.is_over:
        deal.play(next(action for action in deal.legal_actions if action in ("check", "call", "draw1")))
    (hand := tmp_path / "hand.phh").write_text(phh_text(deal, ["One", "Two"], 1, hero=0))
    grades = [each for _, each in badugi.review(hand, strategies=tilted, cache=tmp_path).decisions]
    for graded in (*grades, DrillSession(tilted, seed=1, drill="last_call").act("call")):
        advice = tilted.query(graded.hand, graded.history, discarded=" ".join(graded.discarded))
        assert graded.ev_bb == advice.ev_bb[graded.action]
    assert APPROXIMATE in " ".join(CliRunner().invoke(main, ["review", str(hand), "-s", str(path)]).stdout.split())


def test_figures_in_the_model_say_that_they_are_for_the_tables(tilted, path):
    text = CliRunner().invoke(main, ["exploitability", "-s", str(path), "--no-leaks", "--threads", "1"]).stdout
    assert "--real-deck" in text.splitlines()[0] and APPROXIMATE in text
    assert APPROXIMATE in badugi.exploitability(tilted, threads=1).to_dict()["notes"][0]
    (note,) = badugi.compare(tilted, "always-call", hands=100, aivat=False, decisions=0, threads=1).notes
    assert APPROXIMATE in note and tilted.name in note
    exported = json.loads(badugi.export(tilted, "ck", format="json"))
    assert "Averaged over the cards seen" in exported["decisions"][0]["notes"][0]
    assert "tilt_averaged" in badugi.export(tilted, "ck").splitlines()[1]
