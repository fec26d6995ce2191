import json
import tomllib

import numpy as np
import pytest

import badugi
from badugi_game.histories import RecordedHand, read_histories
from badugi_game.histories.phh import CAP_FIELD
from badugi_game.notation.ranges import parse_range

CAP_ONE = badugi.Rules(cap=1)


@pytest.fixture(scope="module")
def compared(small):
    return badugi.compare(small, "rule-based", hands=40_000, decisions=40)


def test_the_model_and_both_real_deck_estimates_agree(compared):
    assert compared.model_mbb == pytest.approx(np.mean(list(compared.model_by_seat_mbb.values())))
    assert abs(compared.real_deck.mbb - compared.plain.mbb) < 2 * compared.plain.ci95
    assert abs(compared.model_mbb - compared.real_deck.mbb) < 15 + 2 * compared.real_deck.ci95
    assert compared.aivat_saving > 2
    assert compared.verdict.startswith("small.badugi beats rule-based by")
    data = json.loads(json.dumps(compared.to_dict(), allow_nan=False))
    assert (data["model_mbb"], data["real_deck"]["hands"]) == (compared.model_mbb, 40_000)


def test_a_strategy_against_itself_is_worth_nothing(rough, rough_path):
    found = badugi.compare(rough, rough_path, hands=2000, decisions=5)
    assert found.model_mbb == pytest.approx(0, abs=0.01)
    assert found.real_deck.covers(0) and not found.differences
    assert found.names == ("rough.badugi (1)", "rough.badugi (2)") and "do not separate" in found.verdict


def test_swapping_flips_the_sign():
    names, options = ("rule-based", "always-call"), {"rules": CAP_ONE, "hands": 2000, "decisions": 20}
    first, second = badugi.compare(*names, **options), badugi.compare(*reversed(names), **options)
    assert second.model_mbb == pytest.approx(-first.model_mbb, abs=0.01)
    assert second.plain == -first.plain
    assert abs(second.real_deck.mbb + first.real_deck.mbb) < first.real_deck.ci95 + second.real_deck.ci95
    top, mirrored = first.differences[0], second.differences[0]
    assert (top.a, top.b, top.cost_mbb) == (mirrored.b, mirrored.a, mirrored.cost_mbb)
    assert {top.costs, mirrored.costs} == {"A", "B"}


def test_a_single_difference_is_found_and_costs_the_whole_result():
    def player(folds):
        def play(s):
            if s.is_draw:
                return np.where(s.sizes == 4, "draw0", "draw1")
            if s.stage == "bet1" and not s.bets and folds:
                return np.where(s.hands(folds), "fold", "call")
            return "call" if s.to_call_bb else "check"

        return badugi.from_function(play, rules=CAP_ONE, max_draw=1)

    found = badugi.compare(player(""), player("K..J tri"), hands=100, aivat=False)
    (difference,) = found.differences
    assert difference.cost_mbb == pytest.approx(found.model_mbb, abs=0.01)
    assert difference.frequency == pytest.approx((23_220 + 25_740 + 27_720) / 270_725 / 2)
    assert (parse_range(difference.hands) == parse_range("K..J tri")).all()
    assert difference.text == (
        "button, first decision, with J- to K-high tris: A calls 100%, B folds 100%; "
        f"costs B {found.model_mbb:.1f} mbb/hand"
    )


def test_the_costs_of_all_decisions_add_up_to_the_exact_result():
    game = {"oop": "badugi, 7 tri+", "ip": "tri", "pot": "5bb", "start": "draw3", "cap": 2}
    solved = badugi.spot(**game, abstraction=badugi.Abstraction.uniform(24, 1), iterations=30)
    for other in ("random", "rule-based"):
        found = badugi.compare(solved, other, hands=100, aivat=False, decisions=1000)
        assert found.decisions_examined < 1000
        assert sum(found.cost_by_stage_mbb.values()) == pytest.approx(found.model_mbb, abs=0.5)


def test_a_cross_table_is_antisymmetric():
    names = ["rule-based", "always-call", "always-raise"]
    table = badugi.cross_table(names, rules=CAP_ONE, hands=2000, aivat=False, decisions=0)
    alone = badugi.compare(names[2], names[0], rules=CAP_ONE, hands=2000, aivat=False, decisions=0)
    assert table.real_deck[2][0] == alone.real_deck == -table.real_deck[0][2]
    assert table.model_mbb[2][0] == pytest.approx(alone.model_mbb, abs=0.01)
    assert table.model_mbb[1][1] is None
    assert sum(mean.mbb for mean in table.mean_mbb) == pytest.approx(0, abs=1e-9)


def test_the_report_is_self_contained_and_escapes_names(tmp_path):
    players = [badugi.opponent(name, rules=CAP_ONE) for name in ("rule-based", "always-call", "always-raise")]
    players[0].name = "<script>alert(1)</script>"
    table = badugi.cross_table(players, hands=200, aivat=False, decisions=5)
    for index, result in enumerate((table, table.pairs[0, 1])):
        result.save_report(tmp_path / f"{index}.html")
        page = (tmp_path / f"{index}.html").read_text(encoding="utf-8")
        assert "&lt;script&gt;" in page and "<svg" in page and f"{table.model_mbb[0][1]:+,.1f}" in page
        assert not any(text in page for text in ("<script", "http", "src=", "href="))
    with pytest.raises(badugi.BadugiError, match="already exists"):
        table.save_report(tmp_path / "0.html")


def test_the_hand_history_holds_the_hands_of_the_match(tmp_path):
    from pokerkit import HandHistory

    # At a cap of four, pokerkit's own limits allow every bet.
    path, options = tmp_path / "match.phhs", {"hands": 100, "exact": False, "aivat": False}
    found = badugi.compare("rule-based", "random", rules=badugi.Rules(cap=4), phh=path, **options)
    with path.open("rb") as stream:
        won = [list(hand)[-1].payoffs[hand.players.index("rule-based")] for hand in HandHistory.load_all(stream)]
    assert 1000 * np.mean(won) / 200 == pytest.approx(found.plain.mbb)
    assert all(hand[CAP_FIELD] == 4 for hand in tomllib.loads(path.read_text()).values())
    assert sum(isinstance(hand, RecordedHand) for hand in read_histories(path.read_bytes())) == 100


@pytest.mark.parametrize(
    ("other", "options", "message"),
    [
        (
            badugi.opponent("random", rules=badugi.Rules(cap=2, ante=10)),
            {},
            "rough.badugi and random .* ante 0 against 10",
        ),
        ("random", {"rules": CAP_ONE}, "cap 2 against 1"),
        ("rule-bsed", {}, "there is no file rule-bsed; name .* rule-based"),
        (3, {}, "3 is not a strategy"),
        ("random", {"hands": 5}, "hands must be"),
        ("random", {"decisions": -1}, "decisions must be"),
        ("random", {"phh": "missing/match.phhs"}, "does not exist"),
    ],
)
def test_refusals(rough, other, options, message):
    with pytest.raises(badugi.BadugiError, match=message):
        badugi.compare(rough, other, **options)


def test_a_best_response_wins_its_targets_exploitability():
    game = {"oop": "badugi", "ip": "badugi, 5 tri+", "pot": "5bb", "start": "bet4", "cap": 2}
    target = badugi.opponent("always-raise", like=badugi.spot(**game, levels=1, iterations=2))
    responder = badugi.best_response(target)
    found = badugi.compare(target, responder, hands=200)
    assert found.model_mbb == pytest.approx(-badugi.exploitability(target).exploitability_mbb, abs=0.01)
    assert abs(found.real_deck.mbb - found.model_mbb) < 3 * found.real_deck.ci95 + 50
    assert badugi.compare(responder, "always-call", hands=100).model_mbb is None


def test_a_match_with_random_is_plain():
    found = badugi.compare("always-call", "random", rules=CAP_ONE, hands=100, exact=False)
    assert not found.used_aivat and found.real_deck == found.plain and found.aivat_saving is None
