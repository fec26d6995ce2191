from pathlib import Path

import numpy as np
import pytest

import badugi
from badugi.strategy import core_of
from badugi_solver.evaluation.exploitability import BEST_RESPONSES, SELF_PLAY, subgame_evs, subgame_roots

SHIPPED = Path(__file__).parents[2] / "results" / "shipped.badugi"
#: What the best response gains there, from ``badugi exploitability``, in the independent-deck model.
GAINS_MBB = {"rc/21": 0.23, "rc/22": 0.339, "rc/11": 0.076, "rrc/12": 0.176, "rrc/11": 0.095, "rrc/01": 0.046}


def test_the_shipped_strategy_is_small_and_close_to_equilibrium():
    assert SHIPPED.stat().st_size <= 80e6
    assert badugi.load().rules == badugi.Rules()
    assert badugi.load().record.exploitability_mbb <= 15


def test_the_shipped_strategy_beats_the_usual_advice_on_a_real_deck():
    match = badugi.compare(
        badugi.load(), badugi.opponent("rule-based"), hands=200_000, exact=False, aivat=False, progress=False
    ).real_deck
    assert match.mbb > match.ci95


def test_the_busiest_subgames_measure_as_they_did_when_the_file_was_made():
    """The figure in the header is a sum over subgames, so these are measured again from the stored tables."""
    policy = core_of(badugi.load()).policy
    roots = {root.start.history: root for root in subgame_roots(policy)}
    for history, recorded in GAINS_MBB.items():
        root, index = roots[history], policy.locate(roots[history].start).subgame
        best, played = (subgame_evs(policy.subgame(index), root, views) for views in (BEST_RESPONSES, SELF_PLAY))
        assert 1000 * ((best - played) * root.ranges).sum() / 2 == pytest.approx(recorded, abs=0.002)
        kept = policy.trunk.evs[index] * root.ranges[::-1].sum(axis=1, keepdims=True)
        np.testing.assert_allclose(played, kept, atol=1e-3)
