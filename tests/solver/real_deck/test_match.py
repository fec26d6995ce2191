from dataclasses import replace

import numpy as np
import pytest

import badugi
from badugi.strategy import core_of
from badugi_abstractions.abstraction import Abstraction
from badugi_game.errors import BadugiError
from badugi_game.notation.ranges import parse_range
from badugi_game.public_state import PublicState
from badugi_game.rules import Rules
from badugi_game.values import all_hands, values_of
from badugi_solver.real_deck import match
from badugi_solver.real_deck.match import play_batch, play_match
from badugi_solver.real_deck.slow_match import PolicyPlayer, play_hands, tally_hands
from badugi_solver.real_deck.statistics import record_of
from badugi_solver.training.problem import Problem
from badugi_solver.training.settings import Settings
from badugi_solver.training.solve import solve


def solve_spot(folder, stage, oop, ip):
    problem = Problem.dealt(PublicState.start(Rules(cap=2), stage, 900), np.array([parse_range(oop), parse_range(ip)]))
    solve(problem, Settings(abstraction=Abstraction.uniform(8, 1), iterations=5, output=folder / "spot.badugi"))
    return badugi.load(folder / "spot.badugi")


def assert_kernel_plays_like_deal(a, b, n_deals):
    a, b = core_of(a).policy, core_of(b).policy
    deals = list(play_hands([PolicyPlayer(a), PolicyPlayer(b)], a.root, 2 * n_deals, 5))
    batch = play_batch(a, b, 5, 0, n_deals)
    assert batch.results.ravel() == pytest.approx([deal.payoffs[0] / a.start.rules.big_blind for deal in deals])
    assert batch.records.tobytes() == b"".join(record_of(deal).tobytes() for deal in deals)
    assert tally_hands(a.start, deals).statistics == play_match(a, b, 2 * n_deals, 5).statistics


def test_the_kernel_plays_the_same_hands_as_deal(small, rough):
    assert_kernel_plays_like_deal(small, rough, 200)
    assert_kernel_plays_like_deal(rough, badugi.opponent("random", like=rough), 200)


def test_other_rules():
    rules = Rules(cap=3, small_blind=150, big_bet=500, ante=25, blind_vs_blind=True)
    assert_kernel_plays_like_deal(*(badugi.opponent(name, rules=rules) for name in ("random", "rule-based")), 100)


@pytest.mark.parametrize("stage", [3, 4, 6])
def test_spots(tmp_path, stage):
    spot = solve_spot(tmp_path, stage, "badugi, 6 tri+", "tri")
    assert_kernel_plays_like_deal(spot, badugi.opponent("random", like=spot), 60)


@pytest.mark.parametrize(("stage", "choices", "menus"), [("bet3", (3, 24), (4,)), ("draw1", (1, 3, 6), (3, 2, 2))])
def test_the_kernel_reads_the_levels_of_real_cards_as_the_model_does(make_spot, random_policy, stage, choices, menus):
    """Every state has its own random mixture, so a wrong level soon changes an action."""
    problem = make_spot(stage, cap=1)
    levelled, blind = random_policy(problem, choices, menus), random_policy(problem, (1,), menus)
    assert_kernel_plays_like_deal(badugi.Strategy(levelled, "levels"), badugi.Strategy(blind, "blind"), 250)


def test_threads_and_batches_do_not_change_the_result(small, rough, monkeypatch):
    result = play_match(core_of(small).policy, core_of(rough).policy, 20_001, 3, threads=1)
    assert result.estimate.hands == 20_002
    assert result == play_match(core_of(small).policy, core_of(rough).policy, 20_001, 3, threads=3)
    assert result != play_match(core_of(small).policy, core_of(rough).policy, 20_001, 4)
    monkeypatch.setattr(match, "_BATCH_DEALS", 3000)
    assert play_match(core_of(small).policy, core_of(rough).policy, 20_001, 3).by_seat == result.by_seat


def test_swapping_flips_the_sign(small, rough):
    first, second = (
        play_match(core_of(a).policy, core_of(b).policy, 20_000, 1) for a, b in ((small, rough), (rough, small))
    )
    assert second.estimate == -first.estimate
    assert second.by_seat == (-first.by_seat[1], -first.by_seat[0])
    assert second.statistics == tuple(replace(row, a=row.b, b=row.a) for row in first.statistics)


def test_self_play_is_worth_nothing_and_favours_the_button(small):
    result = play_match(core_of(small).policy, core_of(small).policy, 400_000, 1)
    assert result.estimate.covers(0)
    assert result.by_seat[1].mbb > 2 * result.by_seat[1].ci95


def test_intervals_cover_a_truth_worked_out_by_counting(tmp_path):
    # Against a player who always calls, betting 8 badugis or better in the last round wins the extra bet's margin.
    like = solve_spot(tmp_path, 6, "9 badugi+", "T..7 badugi")

    def value_bets(situation):
        if "bet" not in situation.actions:
            return "call"
        return np.where(situation.hands("8 badugi+"), "bet", "check")

    values = values_of(all_hands())
    cards = (1 << all_hands().astype(np.int64)).sum(axis=1)
    oop, ip = (parse_range(text)[values] > 0 for text in ("9 badugi+", "T..7 badugi"))
    fit = cards[oop, None] & cards[ip] == 0
    margin, bets = np.sign(values[ip] - values[oop, None]), parse_range("8 badugi+")[values]
    truth = 1000 * (margin * 2 * (bets[oop, None] - bets[ip]))[fit].mean() / 2
    truth_oop = 1000 * (margin * (2.25 + 2 * bets[oop, None]))[fit].mean()

    a, b = (
        core_of(badugi.from_function(value_bets, like=like)).policy,
        core_of(badugi.opponent("always-call", like=like)).policy,
    )
    results = [play_match(a, b, 2000, seed, threads=1) for seed in range(400)]
    assert 0.92 <= np.mean([result.estimate.covers(truth) for result in results]) <= 0.98
    assert 0.92 <= np.mean([result.by_seat[0].covers(truth_oop) for result in results]) <= 0.98


def test_statistics_of_a_random_player():
    rules = Rules(cap=4)
    a, b = (core_of(badugi.opponent(name, rules=rules)).policy for name in ("random", "always-raise"))
    rows = {row.name: row for row in play_match(a, b, 100_000, 2).statistics}
    for name, share in (("open", 1 / 3), ("three_bet", 1 / 3), ("draw1_pat", 0.2), ("draw2_more", 0.4)):
        assert abs(rows[name].a.share - share) < 2 * rows[name].a.ci95 < 0.04
    assert (rows["open"].b.share, rows["open"].b.chances, rows["snow"].b.share) == (1, 50_000, 0)
    assert rows["snow"].a.share > 0.2 and rows["snow"].b.ci95 > 0
    assert rows["raise_limp"].a is None  # always-raise never limps
    assert rows["showdown"].a == rows["showdown"].b


@pytest.mark.parametrize(("hands", "seed"), [(0, 0), (1000.5, 0), (10**12, 0), (1000, -1), (1000, 2**64), (1000, None)])
def test_bad_sizes_and_seeds_are_refused(rough, hands, seed):
    with pytest.raises(BadugiError, match="must be a whole number"):
        play_match(core_of(rough).policy, core_of(rough).policy, hands, seed)
