from dataclasses import replace

import numpy as np
import pytest

import badugi
from badugi.strategy import core_of
from badugi_abstractions.abstraction import Abstraction
from badugi_abstractions.independent_deck import INDEPENDENT_DECK
from badugi_game.errors import BadugiError
from badugi_game.rules import IP, OOP
from badugi_game.values import N_VALUES, value_of
from badugi_solver.evaluation.head_to_head import head_to_head
from badugi_solver.evaluation.response import ResponseAnalyst
from badugi_solver.evaluation.walk import View, Walk
from badugi_solver.real_deck import aivat
from badugi_solver.real_deck.aivat import Seating, aivat_match, play
from badugi_solver.real_deck.dealing import dealing_for
from badugi_solver.real_deck.exploiter import responding
from badugi_solver.real_deck.match import play_match
from badugi_solver.real_deck.seen_cards import action_evs_given
from badugi_solver.simd import load_kernel

# Narrow ranges of low cards block each other, so the model is far from the real deck.
LOW = {"oop": "4 tri+, A2xx, 5 badugi", "ip": "5 tri+, A3xx, 7 badugi"}


def solved_spot(stage, iterations, max_draws=2):
    abstraction = Abstraction.uniform(24, max_draws)
    options = {"pot": "6bb", "cap": 2, "iterations": iterations, "abstraction": abstraction, "progress": False}
    return core_of(badugi.spot(**LOW, start=stage, **options)).policy


@pytest.fixture(scope="module")
def pair():
    return solved_spot("draw2", 40), solved_spot("draw2", 4, max_draws=1)


def agree(first, second):
    return abs(first.mbb - second.mbb) <= 1.7 * np.hypot(first.ci95, second.ci95)


def test_it_is_unbiased_where_the_model_is_wrong(pair):
    good, poor = pair
    plain = play_match(good, poor, 2_000_000, 1).by_seat[IP]
    found = play([Seating.of(IP, good, poor)], 80_000, 2)[0]
    assert abs(head_to_head(good, poor)[IP] - plain.mbb) > 3 * plain.ci95
    assert agree(found, plain)


@pytest.mark.parametrize(("stage", "cap", "menus", "seat"), [("bet4", 2, (), OOP), ("draw2", 1, (2, 2), IP)])
def test_it_is_unbiased_with_levels(make_spot, random_policy, stage, cap, menus, seat):
    """A level plays alike at one decision after another, which the control variates' mean over the levels misses."""
    problem = make_spot(stage, "32A", "654", cap=cap)
    six, three = random_policy(problem, (1, 3, 6), menus), random_policy(problem, (3,), menus)
    plain = play_match(six, three, 1_000_000, 1, threads=1).by_seat[seat]
    found = play([Seating.of(seat, six, three)], 20_000, 2, threads=1)[0]
    at_the_mean = head_to_head(*(policy.in_model(INDEPENDENT_DECK) for policy in (six, three)))[seat]
    assert agree(found, plain)
    assert abs(at_the_mean - plain.mbb) > 2 * plain.ci95


def test_intervals_cover_the_truth_over_many_seeds():
    good, poor = solved_spot("draw3", 30), solved_spot("draw3", 3, max_draws=1)
    truth = play_match(good, poor, 3_000_000, 0).estimate
    found = [aivat_match(good, poor, 200, seed, threads=1) for seed in range(40)]
    assert 34 <= sum(estimate.covers(truth.mbb) for estimate in found) <= 40
    results = np.array([estimate.mbb for estimate in found])
    assert agree(replace(truth, mbb=results.mean(), ci95=1.96 * results.std() / np.sqrt(len(found))), truth)
    assert np.mean([estimate.ci95 for estimate in found]) == pytest.approx(1.96 * results.std(), rel=0.35)


def test_in_the_whole_game_it_agrees_with_plain_play_on_far_fewer_hands(small, rough):
    plain = play_match(core_of(small).policy, core_of(rough).policy, 1_000_000, 3).estimate
    found = aivat_match(core_of(small).policy, core_of(rough).policy, 20_000, 3)
    assert agree(found, plain)
    assert (plain.ci95**2 * plain.hands) / (found.ci95**2 * found.hands) > 8


def test_threads_change_nothing_and_seeds_do(pair):
    assert aivat_match(*pair, 501, 5, threads=1) == aivat_match(*pair, 501, 5, threads=3) != aivat_match(*pair, 501, 6)


def test_batches_are_different_deals(pair, monkeypatch):
    monkeypatch.setattr(aivat, "_BATCH_DEALS", 100)
    one, two = aivat_match(*pair, 200, 1), aivat_match(*pair, 400, 1)
    assert two.hands == 400
    assert two.mbb != pytest.approx(one.mbb)


def test_a_last_round_is_worked_out_exactly():
    good, poor = solved_spot("bet4", 30), solved_spot("bet4", 2)
    found = aivat_match(good, poor, 100, 0)
    assert found.ci95 < 1e-3
    assert agree(found, play_match(good, poor, 1_000_000, 0).estimate)


def test_the_kernel_s_best_response_wins_what_its_tabulated_twin_does():
    policy = solved_spot("draw3", 3)
    response, like = ResponseAnalyst.to(policy), badugi.Strategy(policy, "target")
    twin = core_of(
        badugi.from_function(lambda at: response.probabilities(at._state).T, like=like, whole_history=True)
    ).policy
    assert head_to_head(twin, policy) == pytest.approx(response.results_mbb(), abs=0.05)
    assert agree(play(responding(response), 40_000, 1)[0], play_match(twin, policy, 1_000_000, 1).estimate)


@pytest.mark.parametrize("stage", ["draw2", "draw3", "bet4"])
def test_seen_cards_add_to_the_best_response(stage):
    model, aware, gain = play(responding(ResponseAnalyst.to(solved_spot(stage, 80))), 16_000, 1, informed=True)
    assert aware.mbb == pytest.approx(model.mbb + gain.mbb)
    assert gain.mbb > gain.ci95 > 0


@pytest.mark.parametrize("seat", [OOP, IP])
def test_the_card_aware_last_round_matches_its_plain_twin(seat):
    response = ResponseAnalyst.to(solved_spot("bet4", 80))
    policy = response.policy

    def worth(state, cards, aware):
        values = [value_of(hand) for hand in cards]
        if state.is_over:
            return Walk(View(seat), policy, policy).evs(state, np.zeros(N_VALUES), np.eye(N_VALUES)[values[1 - seat]])[
                values[seat]
            ]
        chances = (response if state.player == seat else policy).probabilities(state)[:, values[state.player]]
        if state.player == seat and aware:
            chances = np.arange(len(chances)) == action_evs_given(response, state, cards[seat], ()).argmax()
        steps = zip(chances, state.legal_actions, strict=True)
        return sum(chance * worth(state.play(action), cards, aware) for chance, action in steps if chance)

    dealt, results = load_kernel(aivat._KERNEL).deal_hands(dealing_for(policy.ranges), 0, 60), np.zeros((60, 2))
    aivat._Trunk(responding(response)[seat], dealt, 0, True, results).play(1, lambda hands: None)
    deals = [tuple(map(tuple, hands)) for hands in dealt.view(np.uint8)[:, :, :4].tolist()]
    gains = [worth(policy.start, cards, True) - worth(policy.start, cards, False) for cards in deals]
    assert np.count_nonzero(gains) > 2
    assert results[:, 1] == pytest.approx(gains, abs=1e-4)


def test_bad_input_is_refused(small, pair):
    with pytest.raises(BadugiError, match="different games"):
        aivat_match(core_of(small).policy, pair[0], 1000, 0)
    with pytest.raises(BadugiError, match="hands must be"):
        aivat_match(*pair, 3, 0)
