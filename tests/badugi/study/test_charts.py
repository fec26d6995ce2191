import json

import numpy as np
import pytest

import badugi
from badugi_game.notation.ranges import parse_range
from badugi_game.values import VALUE_SIZES
from benchmarks import shipped

TINY = {"abstraction": badugi.Abstraction.uniform(16, 1), "iterations": 30, "progress": False, "pot": "6bb"}


@pytest.fixture(scope="module")
def last_draw():
    return badugi.spot("badugi, tri", "badugi, tri", start="draw3", cap=2, **TINY)


def cell(grid, row, column, action):
    return grid.frequencies[grid.rows.index(row), grid.columns.index(column), grid.actions.index(action)]


def share(table, hands, action):
    weights = table.range * parse_range(hands)
    return weights @ table.probabilities[:, table.actions.index(action)] / weights.sum()


def test_the_opening_chart_is_the_first_table(small):
    badugis, tris, rest = grids = badugi.chart(small, "Open").grids
    assert sum(grid.weights.sum() for grid in grids) == pytest.approx(1)
    assert cell(badugis, "J", "5", "raise") == pytest.approx(share(small.table(), "J5 badugi", "raise"))
    assert cell(tris, "K", "T", "fold") == pytest.approx(share(small.table(), "KT tri", "fold"))
    assert cell(rest, "A", "x", "fold") == pytest.approx(small.query("Axxx").probabilities["fold"])


def test_three_bets_are_counted_on_their_line():
    game = badugi.solve(cap=3, abstraction=badugi.Abstraction.uniform(4, 0), iterations=3, progress=False)
    grids = badugi.chart(game, "3-bet").grids
    raised = sum((grid.weights * grid.frequencies[..., 2]).sum() for grid in grids[:3])
    assert raised == pytest.approx(sum(grid.weights.sum() for grid in grids[3:]))
    assert raised == pytest.approx(game.table("rr").line_frequency)


def test_breaks_and_snows_are_those_of_the_tables(last_draw):
    breaks, snows = (badugi.chart(last_draw, name).grids[0] for name in ("break", "snow"))
    assert cell(breaks, "IP v pat", "K", "break") == pytest.approx(share(last_draw.table("0"), "K badugi", "draw1"))
    assert cell(snows, "OOP", "Q", "snow") == pytest.approx(share(last_draw.table(), "Q tri", "draw0"))
    assert cell(snows, "OOP", "Q", "snow") > 0


def test_lines_count_as_often_as_they_arise():
    spot = badugi.spot("badugi, tri", "badugi, tri", start="bet3", cap=1, **TINY)
    tables = [spot.table(line) for line in ("kk", "bc", "kbc")]
    snows = sum(t.line_frequency * (t.range * (VALUE_SIZES < 4)) @ t.probabilities[:, 0] for t in tables)
    begun, _ = shipped.snows(spot, min_frequency=1e-9)
    assert begun[0] == pytest.approx(snows)
    assert snows > 0.001
    tables = [spot.table(f"{line}/11") for line in ("kk", "bc", "kbc")]
    bets = np.average([t.frequencies["bet"] for t in tables], weights=[t.line_frequency for t in tables])
    first = next(
        rule for rule in badugi.chart(spot, "last-round", min_frequency=1e-9).thresholds if rule.draws == ("1", "1")
    )
    assert (first.player, first.action, first.frequency) == ("oop", "bet", pytest.approx(bets))


def test_snows_are_a_share_of_the_hands_that_fold_first_too():
    spot = badugi.spot("badugi, tri", "badugi, tri", start="bet3", cap=1, **{**TINY, "pot": "3bb"})

    def often(line, action=None):
        table = spot.table(line)
        taking = table.probabilities[:, table.actions.index(action)] if action else 1
        return table.line_frequency * (table.range * parse_range("Q tri") * taking).sum()

    lines = {"checking": "kk", "calling": "kbc", "betting": "bc"}
    folds = often("kb", "fold")
    facing = folds + sum(map(often, lines.values()))
    snows = {betting: often(line, "draw0") / facing for betting, line in lines.items()}
    overall, by_betting, _ = badugi.chart(spot, "snow", min_frequency=1e-9).grids
    assert cell(overall, "OOP", "Q", "fold") == pytest.approx(folds / facing)
    assert folds / facing > 0.1
    assert cell(overall, "OOP", "Q", "snow") == pytest.approx(sum(snows.values()))
    assert cell(by_betting, "OOP, betting", "Q", "snow") == pytest.approx(snows["betting"])
    assert snows["betting"] > 0.005


def test_a_chart_names_its_game_and_what_its_shares_are_of(small, last_draw):
    for name in ("open", "defend", "break", "snow", "last-round"):
        data = badugi.chart(small, name, min_frequency=0.01).to_dict()
        assert "heads-up play (cap 2, blinds 100/200" in data["scope"]
        assert all(grid["share_of"] for grid in data["grids"])
    assert "from the last draw, pot 6 bb" in badugi.chart(last_draw, "snow").scope


def test_a_threshold_is_where_the_action_stops():
    locks = ["oop always bets with 8 badugi+", "oop never bets with not 8 badugi+", "ip always calls the last bet"]
    chart = badugi.chart(badugi.spot("any", "any", start="bet4", cap=2, locks=locks, **TINY), "last-round")
    bet, call = chart.thresholds[:2]
    assert (bet.hand, bet.cut, bet.weaker_frequency) == ("8765", "8765 badugi", 0)
    assert bet.frequency == pytest.approx(1680 / 270725)
    assert (call.player, call.cut, call.frequency) == ("ip", "any hand", 1)
    json.dumps(chart.to_dict(), allow_nan=False)


def test_rare_lines_are_left_out_and_owned_up_to(small):
    coarse, fine = (badugi.chart(small, "snow", min_frequency=least) for least in (1e-2, 1e-3))
    assert coarse.left_out > fine.left_out > 0
    assert f"{fine.left_out:.1%}" in fine.notes[0]


def test_charts_that_do_not_exist_are_refused(small, last_draw):
    for strategy, name, options, message in [
        (small, "bluff", {}, "no chart 'bluff'; choose open"),
        (small, "three-bet", {}, "cap of 3"),
        (small, "snow", {"min_frequency": float("nan")}, "least frequency"),
        (last_draw, "open", {}, "after the first round"),
    ]:
        with pytest.raises(badugi.BadugiError, match=message):
            badugi.chart(strategy, name, **options)
