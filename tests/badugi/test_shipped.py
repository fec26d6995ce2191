from pathlib import Path

import badugi

SHIPPED = Path(__file__).parents[2] / "results" / "shipped.badugi"


def test_the_shipped_strategy_is_small_and_close_to_equilibrium():
    assert SHIPPED.stat().st_size <= 80e6
    assert badugi.load().rules == badugi.Rules()
    assert badugi.load().record.exploitability_mbb <= 15


def test_the_shipped_strategy_beats_the_usual_advice_on_a_real_deck():
    match = badugi.compare(
        badugi.load(), badugi.opponent("rule-based"), hands=200_000, exact=False, aivat=False, progress=False
    ).real_deck
    assert match.mbb > match.ci95
