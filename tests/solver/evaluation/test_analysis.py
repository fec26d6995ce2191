import numpy as np
import pytest

from badugi.strategy import core_of
from badugi_solver.evaluation.analysis import Analyst
from badugi_solver.evaluation.walk import View, Walk, kernel_shortcut


@pytest.mark.parametrize("history", ["", "rc", "rc/2", "rc/4", "rc/21", "rc/21/kb", "rc/10/bc/1"])
def test_values_kept_in_the_file_agree_with_a_fresh_walk(small, history):
    policy, state = core_of(small).policy, core_of(small).decision(history)
    assert policy.trunk.evs is not None
    assert policy.subgame(0).evs is not None
    analyst, view = Analyst(policy), View(state.player)
    beliefs = analyst.beliefs(state)
    walk = Walk(view, policy, policy, kernel_shortcut(view, policy, policy))
    fresh = walk.action_evs(state, beliefs.reach[state.player], beliefs.ranges[1 - state.player])
    np.testing.assert_allclose(analyst.action_evs(state), fresh + state.stake_bb(state.player), atol=0.005)


@pytest.mark.parametrize("history", ["r", "rc/2", "rc/21/kb", "rc/21/kbc/11", "rc/21/kbc/11/kk/1"])
def test_the_two_ranges_share_the_pot(small, history):
    analyst, state = core_of(small).analyst, core_of(small).decision(history)
    ranges = analyst.beliefs(state).ranges
    assert sum(ranges[seat] @ analyst.equity(state, seat) for seat in range(2)) == pytest.approx(1)
    worth = sum(ranges[seat] @ analyst.hand_evs(state, seat) for seat in range(2))
    assert worth == pytest.approx(state.pot / state.rules.big_blind, abs=0.002)


def test_a_lines_frequency_is_shared_among_its_continuations(small):
    analyst = core_of(small).analyst
    for state in map(core_of(small).decision, ["rc/21/k", "rc/21/kbc/1"]):
        later = [analyst.line_frequency(state.play(action)) for action in state.legal_actions]
        assert sum(later) == pytest.approx(analyst.line_frequency(state))
