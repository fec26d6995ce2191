"""Answers from a strategy with levels, through every feature that gives one."""

import json
import random

import numpy as np
import pytest
from click.testing import CliRunner

import badugi
from badugi.cards_seen import card_rule, level_traits, seen_words
from badugi.cli import main
from badugi.coaching.drills import DrillSession
from badugi.coaching.grading import grade
from badugi.strategy import core_of
from badugi_abstractions.levels import make_levels
from badugi_game.cards import card_names
from badugi_game.deal import Deal, Decision
from badugi_game.histories import phh_text
from badugi_game.notation.hands import parse_cards

AWARE = "card-aware model"
CALL = "11/kb"


def test_low_cards_are_called_low(aware):
    assert aware.query("2s2h2d2c").cards_seen == "mostly low cards (leaning to A-4 and J-K)"
    assert aware.query("2sKsQsJs").cards_seen == "mostly high cards (leaning to A-4 and J-K)"
    assert aware.query("2s6s7s8s").cards_seen.endswith("(leaning to 6-9)")
    assert aware.query("2s2h2d2c").ev_bb != aware.query("2sKsQsJs").ev_bb
    for n_levels in (2, 3, 12):
        assert len(set(map(seen_words, level_traits(make_levels(n_levels))))) == n_levels


def test_a_rule_gives_every_level_its_likeliest_action():
    traits, actions, rng = level_traits(make_levels(12)), ("fold", "call", "raise"), np.random.default_rng(0)
    for _ in range(30):
        likeliest = rng.integers(3, size=12)
        rule = card_rule(traits, np.full(12, 1 / 12), actions, np.eye(3)[likeliest])
        for level, index in zip(traits, likeliest, strict=True):
            found = {action for action, condition in rule.cases if set(condition) <= set(level)}
            assert (found or {rule.otherwise}) == {actions[index]}


def test_a_rule_is_silent_on_slight_or_rare_differences():
    traits, actions, even = [("low",), ("high",)], ("fold", "call"), np.array([0.5, 0.5])
    assert card_rule(traits, even, actions, np.array([[0.45, 0.55], [0.55, 0.45]])) is None
    assert card_rule(traits, np.array([0.01, 0.99]), actions, np.eye(2)) is None
    rule = card_rule(traits, np.array([0.3, 0.7]), actions, np.array([[0.4, 0.6], [1, 0]]))
    assert str(rule) == "usually call if you have seen mostly low cards; otherwise fold"


def test_real_cards_get_the_stored_play_and_the_trainer_and_review_grade_with_them(aware, tmp_path):
    n_told_apart = 0
    for seed in range(6):
        deal, rng = Deal.shuffled(core_of(aware).start, seed), random.Random(seed)
        while not deal.is_over:
            history, cards, thrown = deal.state.history, deal.hands[deal.player], deal.discarded[deal.player]
            hand, discarded = "".join(card_names(cards)), " ".join(card_names(thrown))
            advice = aware.query(hand, history, discarded=discarded)
            assert [list(advice.probabilities.values())] == aware.probabilities(history, [cards], [thrown]).tolist()
            assert (advice.by_cards, advice.adjusted_ev_bb) == ((), advice.ev_bb if thrown else None)
            n_told_apart += advice.ev_bb != aware.query(hand, history).ev_bb
            move = aware.act(hand, history, discarded=discarded, rng=rng)
            graded = grade(aware, deal.play(move.action, parse_cards(" ".join(move.discard))))
            assert (graded.ev_bb, graded.discarded) == (advice.ev_bb[move.action], advice.discarded)
            assert graded.probability > 0
    assert n_told_apart > 10

    deal = Deal.shuffled(core_of(aware).start, 1)
    while not deal.is_over:
        deal.play(next(action for action in deal.legal_actions if action in ("check", "call", "draw1")))
    (tmp_path / "hand.phh").write_text(phh_text(deal, ["One", "Two"], 1, hero=0))
    review = badugi.review(tmp_path / "hand.phh", strategies=[aware], cache=tmp_path, progress=False)
    assert review.to_dict()["game"] == AWARE
    assert max(len(each.discarded) for _, each in review.decisions) == 3

    session = DrillSession(aware, seed=1, drill="last_call")
    thrown = session.to_dict()["table"]["discarded"]
    assert (list(session.act("call").discarded), session.to_dict()["game"]) == (thrown, AWARE)


def test_the_average_is_that_of_its_cases_and_of_the_table(make_last_draw):
    strategy = make_last_draw(6)
    advice, table = strategy.query("642x", "11"), strategy.table("11")
    shares, row = np.array([case.share for case in advice.by_cards]), table.values.index("642")
    assert shares.sum() == pytest.approx(1)
    for name, figures in (("probability", table.probabilities), ("ev_bb", table.ev_bb)):
        cases = [[getattr(each, name) for each in case.actions] for case in advice.by_cards]
        assert shares @ cases == pytest.approx([getattr(each, name) for each in advice.actions])
        assert shares @ cases == pytest.approx(figures[row])
    exact = strategy.query("6s4h2dKd", "11", discarded="Qc")
    case = next(case for case in advice.by_cards if case.label == exact.cards_seen)
    assert [each.ev_bb for each in case.actions] == list(exact.ev_bb.values())
    assert {"label", "share", "actions"} <= set(advice.to_dict()["by_cards"][0])


def test_play_follows_the_values_of_each_level_and_a_note_says_how(make_last_draw):
    strategy = make_last_draw(6)
    table, n_notes = strategy.table(CALL), 0
    for name in np.array(table.values)[table.range > 0.002]:
        advice = strategy.query(name.ljust(4, "x"), CALL)
        calls = {case.actions[1].probability > 0.5: case for case in advice.by_cards if case.share >= 0.02}
        for case in calls.values():
            if abs(case.actions[1].ev_bb) > 0.05:
                assert (case.actions[1].ev_bb > 0) == (case.actions[1].probability > 0.5)
        if "by_cards" in (codes := [note.code for note in advice.notes]):
            n_notes += 1
            assert (len(calls), "toss_up" in codes, "worse_action" in codes) == (2, False, False)
    assert n_notes > 5


def test_in_a_spot_only_the_latest_discards_count(make_last_draw):
    strategy = make_last_draw(6)
    latest, whole = (strategy.query("6s4h2dKd", CALL, discarded=cards) for cards in ("Qc", "Ac 2c 3c Qc"))
    assert whole.ev_bb == latest.ev_bb != strategy.query("6s4h2dKd", CALL, discarded="Qc Ac").ev_bb
    assert whole.notes[-1].facts == {"cards": ["Ac", "2c", "3c"]}


def test_a_hand_that_never_gets_here_is_played_by_its_values(make_last_draw):
    for hand, discarded in (("KsKhKdKc", "Qc"), ("KsKhKdKc", None), ("Kxxx", None)):
        advice = make_last_draw(6).query(hand, CALL, discarded=discarded)
        assert (advice.probabilities["fold"], advice.notes[0].code) == (pytest.approx(1), "absent_hand")


def test_ranges_allow_for_the_pair_weight(make_last_draw):
    strategy = make_last_draw(6)
    assert strategy.table().line_frequency == pytest.approx(1)
    table = strategy.table("11/k")
    assert strategy.table(CALL).line_frequency == pytest.approx(table.line_frequency * table.frequencies["bet"])
    for history in (CALL, "11/kbc"):
        report = badugi.range_report(strategy, history)
        assert sum(each.total.ev_bb for each in report.ranges.values()) == pytest.approx(report.pot_bb)
        assert sum(each.total.equity for each in report.ranges.values()) == pytest.approx(1)
        assert report.to_dict()["game"] == AWARE
    exported = json.loads(badugi.export(strategy, CALL, format="json"))
    assert (exported["game"], len(exported["decisions"][0]["probabilities"])) == (AWARE, 1092)


def test_a_resolve_and_a_best_response_answer_for_the_cards(make_last_draw):
    strategy = make_last_draw(3)
    response = badugi.best_response(strategy)
    for ask in (lambda **more: strategy.query(resolve=True, **more), response.query):
        low, high = (ask(hand="6s4h2d2s", history=CALL, discarded=cards) for cards in ("Ac", "Kc"))
        assert low.ev_bb["call"] > high.ev_bb["call"]
        assert (low.cards_seen, low.table.game) == ("mostly low cards", AWARE)


def test_a_best_response_plays_a_match_as_it_advises(make_last_draw):
    response, turns = badugi.best_response(make_last_draw(3)), []

    class Watcher(badugi.Bot):
        def act(self, turn):
            turns.append((turn, response.act(turn)))
            return turns[-1][1]

    badugi.compare(Watcher(), response.target, hands=100)
    assert len(turns) > 100
    for turn, action in turns:
        advice = response.query("".join(turn.cards), turn.history, discarded=" ".join(turn.discarded))
        assert advice.probabilities[action] == 1


def test_another_keep_is_graded_with_or_without_the_discards(aware):
    state, cards = core_of(aware).decision("ck/11/kk"), parse_cards("As2h3dKd")
    known, unknown = (
        grade(aware, Decision(state, cards, "draw1", parse_cards("3d"), (), parse_cards(earlier))).keep_loss_bb
        for earlier in ("Qc", "")
    )
    assert known != unknown
    assert known == pytest.approx(unknown, rel=0.3)
    assert known > 0.2


@pytest.mark.parametrize("levels", [1, 3])
def test_the_differences_add_up_to_the_exact_result_across_models(make_last_draw, levels):
    found = badugi.compare(make_last_draw(6), make_last_draw(levels), hands=100, aivat=False)
    assert sum(found.cost_by_stage_mbb.values()) == pytest.approx(found.model_mbb, abs=0.05)
    assert (found.to_dict()["model"], found.model_mbb > 0) == (AWARE, True)


def test_levels_that_cut_across_each_other_give_no_exact_figure(make_last_draw, tmp_path):
    found = badugi.compare(make_last_draw(2), make_last_draw(3), hands=100, aivat=False)
    assert (found.model, found.model_mbb, found.differences) == (None, None, ())
    found.save_report(tmp_path / "report.html")
    assert "cut across" in (tmp_path / "report.html").read_text("utf-8")
    locked = make_last_draw(3, "oop never folds")
    report = badugi.lock_report(locked, make_last_draw(2))
    assert (report.gain_mbb, report.unadapted_mbb, "cut across" in str(report)) == (None, None, True)
    assert report.changes
    report = badugi.lock_report(locked, make_last_draw(1))
    assert (report.to_dict()["game"], report.gain_mbb > 0) == (AWARE, True)


def test_the_blockers_chart_shows_what_a_query_gives(make_last_draw, tmp_path):
    strategy = make_last_draw(3)
    chart = badugi.chart(strategy, "blockers")
    by_stage, examples = chart.grids
    assert by_stage.frequencies[by_stage.rows.index("round 4, facing a bet"), :, 0].max() > 0.05
    for label, cells in zip(examples.rows, examples.frequencies, strict=True):
        history, hand, action = label.replace(":", "").replace("start", "/").split(maxsplit=2)
        cases = {case.traits[0]: case.actions for case in strategy.query(hand, history).by_cards}
        index = strategy.table(history).actions.index(action.replace(" ", "").replace("standpat", "draw0"))
        for height, cell in zip(("low", "mixed", "high"), cells, strict=True):
            assert cell[0] == pytest.approx(cases[height][index].probability if height in cases else 0)
    chart.plot(tmp_path / "blockers.svg")
    assert AWARE in (tmp_path / "blockers.svg").read_text("utf-8")
    with pytest.raises(badugi.BadugiError, match="solved without levels"):
        badugi.chart(make_last_draw(1), "blockers")


@pytest.mark.parametrize(
    "words",
    [["query", "642x", "ck/11/k"], ["range", "ck/1"], ["range", "--chart", "open"], ["range", "--chart", "blockers"]],
)
def test_commands_name_the_model_and_fit_eighty_columns(aware_path, words):
    rare = ["--min-frequency", "0.01"] * ("--chart" in words)
    text = CliRunner().invoke(main, [*words, *rare, "-s", str(aware_path)], env={"COLUMNS": "80"}).stdout
    assert (AWARE in " ".join(text.split()), "…" in text) == (True, False)


def test_without_levels_a_note_says_when_the_discards_contradict_the_advice(make_last_draw):
    strategy = make_last_draw(1)
    table = strategy.table(CALL)
    close_calls = np.flatnonzero((table.probabilities[:, 1] > 0.5) & (table.ev_bb[:, 1] < 0.05) & (table.range > 0))
    ranks = table.values[close_calls[0]]
    hand = "".join(rank + suit for rank, suit in zip(ranks, "shd", strict=True)) + "Ks"
    high, low = (strategy.query(hand, CALL, discarded=cards) for cards in ("Kh Kd Qh Qd Qs", "Ac 2c 3c 4c"))
    note = next(note for note in high.notes if note.code == "discards_disagree")
    assert (note.facts["action"], note.facts["gain_bb"]) == ("fold", -high.adjusted_ev_bb["call"])
    assert "discards_disagree" not in [note.code for note in low.notes]
    assert "by_cards" not in high.to_dict()
