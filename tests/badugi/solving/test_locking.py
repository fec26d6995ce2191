import json

import numpy as np
import pytest

import badugi
from badugi.strategy import core_of
from badugi_abstractions.independent_deck import INDEPENDENT_DECK
from badugi_game.notation.locks import parse_lock

QUIET = {"progress": False, "threads": 1}
EXACT = {"abstraction": badugi.Abstraction.lossless(), **QUIET}
LOCKS = [
    "oop never snows",
    "oop always calls the last bet with tri",
    "ip never bets in round 3 with 9 badugi-",
    "ip always draws 1 at 1 with 7 badugi-",
    "oop always bets at 11 with 8 tri-",
    "ip always calls at 11/b",
    "ip always draws 2 at 11/bc/1 with tri",
    "ip always folds at 11/bc/12/b with badugi",
]


def solve_spot(locks=(), **changes):
    options = {"pot": "6bb", "start": "draw2", "cap": 2, "levels": 1, "iterations": 30, **QUIET, **changes}
    return badugi.spot("badugi, tri", "badugi, tri", locks=locks, **options)


def breaches(strategy, texts):
    """For each lock, how often it is broken and how often it applies, over every line that its player can reach."""
    policy = core_of(strategy).policy
    locks = [parse_lock(text, policy.start) for text in texts]
    totals = np.zeros((len(locks), 2))

    def visit(state, reach):
        if state.is_over or not reach.any():
            return
        taken = policy.probabilities(state) * reach[state.player]
        for total, lock in zip(totals, locks, strict=True):
            if forbidden := lock.forbidden(state):
                bound = taken[:, lock.hands]
                total += bound[[state.legal_actions.index(action) for action in forbidden]].sum(), bound.sum()
        for index, action in enumerate(state.legal_actions[: policy.n_choices(state)]):
            after = reach.copy()
            after[state.player] = INDEPENDENT_DECK.advance(state, index, taken[index])
            visit(state.play(action), after)

    visit(policy.start, policy.ranges)
    return totals


@pytest.mark.parametrize("abstraction", [badugi.Abstraction.uniform(8, 2), badugi.Abstraction.adaptive(1)], ids=str)
def test_locks_bind_in_the_stored_tables(abstraction):
    broken, applied = breaches(solve_spot(LOCKS, abstraction=abstraction), LOCKS).T
    assert applied.all() and not broken.any()


def test_without_the_locks_the_strategy_breaks_them():
    assert breaches(solve_spot(abstraction=badugi.Abstraction.uniform(8, 2)), LOCKS[:5])[:, 0].all()


def test_a_lock_binds_in_the_first_round_and_in_advice_off_the_path():
    locks = ["button always folds at the start with tri", "bb never snows"]
    strategy = badugi.solve(cap=1, abstraction=badugi.Abstraction.uniform(8, 1), iterations=5, locks=locks, **QUIET)
    assert strategy.query("A23x").probabilities["fold"] == 1
    assert strategy.query("A23x", "ck/00/kk").probabilities["draw0"] == 0


def bluffing_game(locks=()):
    """Winners and bluffs in equal numbers bet 2 into 4 against a bluff-catcher."""
    return badugi.spot("432A, KQJT", "9 badugi", pot="4bb", start="bet4", cap=1, iterations=500, locks=locks, **EXACT)


def test_the_report_matches_a_game_worked_out_on_paper():
    """Unlocked, the bettor wins the pot 2 times in 3. Against someone who always calls, they stop bluffing and win 6
    half the time, 3 in all; the unadapted strategy loses 2 with each bluff, and so stays at 8/3."""
    report = badugi.lock_report(bluffing_game("ip always calls"), bluffing_game())
    assert report.free_seat == "oop"
    assert report.baseline_mbb["oop"] == pytest.approx(667, abs=10)
    assert report.unadapted_mbb["oop"] == pytest.approx(667, abs=20)
    assert report.locked_mbb["oop"] == pytest.approx(1000, abs=5)
    assert report.gain_mbb == pytest.approx(333, abs=20) and report.shortfall_mbb < 5
    assert report.countered_mbb == pytest.approx(0, abs=5)  # never bluffing, against someone who then never calls
    change = next(change for change in report.changes if change.history == "")
    assert (change.before["bet"], change.after["bet"]) == pytest.approx((2 / 3, 1 / 2), abs=0.02)
    assert change.hands == ("K badugi",)
    assert "-> 100%" in str(report) and "out-of-position player (adapting)" in str(report)
    assert json.loads(json.dumps(report.to_dict())) == report.to_dict()


def test_with_both_seats_locked_nobody_is_said_to_adapt():
    report = badugi.lock_report(bluffing_game(["ip always calls", "oop always bets"]), bluffing_game())
    assert (report.free_seat, report.gain_mbb) == (None, None)
    assert report.locked_mbb["ip"] == pytest.approx(0, abs=1) and "locked too" in str(report)


def test_the_wrong_strategies_are_refused():
    plain, locked = bluffing_game(), bluffing_game("ip always calls")
    other = badugi.spot("any", "any", pot="5bb", start="bet4", cap=1, iterations=1, **EXACT)
    for pair, message in [
        ((plain, locked), "not solved with locks"),
        ((locked, locked), "itself solved with locks"),
        ((locked, other), "a pot of 5 bb against 4 bb; the out-of-position player's range"),
        ((locked, "shipped"), "two strategies"),
    ]:
        with pytest.raises(badugi.BadugiError, match=message):
            badugi.lock_report(*pair)
