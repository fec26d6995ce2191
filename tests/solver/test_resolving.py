import numpy as np
import pytest

import badugi
from badugi.strategy import core_of
from badugi_game.values import N_VALUES, VALUE_SIZES
from badugi_solver import resolving
from badugi_solver.evaluation.walk import View, Walk
from badugi_solver.training import memory

LAST_ROUND = "rc/21/kbc/11/kbc/10"
LAST_DRAW = "rc/21/kbc/11/kbc"


def gains(strategy, resolved, seat):
    """What each hand of `seat`'s opponent wins beyond its best against the table, by the plain NumPy best response."""
    view, held = View(1 - seat, best_from=0), core_of(strategy).analyst.beliefs(resolved.root).ranges[seat]
    old, new = core_of(strategy).policy, resolved.analyst.policy
    before = Walk(view, old, old).evs(resolved.root, np.zeros(N_VALUES), held)
    return Walk(view, new, new).evs(new.start, np.zeros(N_VALUES), held) - before


@pytest.mark.parametrize(
    ("history", "seat", "iterations", "error"),
    [
        (LAST_ROUND, 0, None, 0.01),
        (LAST_ROUND, 1, None, 0.01),
        (LAST_DRAW, 0, 300, 0.015),
        ("rc/21/kbc/11", 1, None, 0.03),
    ],
)
def test_no_hand_of_the_opponent_gains(small, history, iterations, error, seat):
    resolved = resolving.resolve(core_of(small).analyst, core_of(small).decision(history), seat, iterations=iterations)
    gained = gains(small, resolved, seat)
    assert gained.max() < error
    assert resolved.error_bb == pytest.approx(max(gained.max(), 0), abs=1e-4)
    assert core_of(small).analyst.beliefs(resolved.root).ranges[1 - seat] @ gained < error / 5


def test_without_the_gadget_some_hand_does_gain(small, monkeypatch):
    root = core_of(small).decision(LAST_DRAW)
    monkeypatch.setattr(resolving, "Gadget", lambda seat, values: None)
    monkeypatch.setattr(resolving, "_GADGET_SPREAD", 0)
    assert gains(small, resolving.resolve(core_of(small).analyst, root, 0, iterations=300), 0).max() > 0.03


def test_a_poor_table_is_improved(rough):
    resolved = resolving.resolve(core_of(rough).analyst, core_of(rough).decision(LAST_ROUND), 0)
    assert core_of(rough).analyst.beliefs(resolved.root).ranges[1] @ gains(rough, resolved, 0) < -0.005


def test_the_answer_is_told_in_the_terms_of_the_whole_hand(small, small_path):
    history = f"{LAST_ROUND}/kb"
    stored, table = small.table(history), small.table(history, resolve=True)
    for name in ("history", "situation", "player", "actions", "pot_bb", "to_call_bb", "line_frequency"):
        assert getattr(table, name) == getattr(stored, name)
    assert [note.code for note in table.notes] == ["resolved"]
    assert table.range @ (table.ev_bb.max(axis=1) - (table.probabilities * table.ev_bb).sum(axis=1)) < 0.05
    np.testing.assert_array_equal(
        table.probabilities, badugi.load(small_path).table(history, resolve=True).probabilities
    )


@pytest.mark.parametrize("history", ["rc/44/brc/44/brc/44/b", "ck/00/brc/30/kbrc/03/kb", "rc/11/kk/11/kk/4"])
def test_it_answers_off_the_path(small, history, monkeypatch):
    monkeypatch.setattr(resolving, "ITERATIONS", dict.fromkeys(range(7), 40))
    table = small.table(history, resolve=True)
    np.testing.assert_allclose(table.probabilities.sum(axis=1), 1)
    assert np.isfinite(table.ev_bb).all()
    best = small.query("432A", history, resolve=True).probabilities
    assert best.get("fold", 0) == 0
    assert best.get("draw0", 1) == 1
    assert ("off_menu" in [note.code for note in table.notes]) == (not history.endswith("/4"))


def test_locks_still_hold(monkeypatch):
    monkeypatch.setattr(resolving, "ITERATIONS", dict.fromkeys(range(7), 100))
    locks = ["oop always calls the last bet with tri", "ip always bets at 11/k", "oop never snows"]
    options = {"pot": "6bb", "start": "draw3", "cap": 2, "levels": 1, "iterations": 20, "progress": False}
    spot = badugi.spot("9 tri+", "9 tri+", locks=locks, **options)
    assert spot.table("11/k", resolve=True).frequencies["bet"] == pytest.approx(1)
    assert (spot.table("11/kb", resolve=True).probabilities[VALUE_SIZES == 3, 1] == 1).all()


def test_it_is_refused_before_the_second_draw(small):
    with pytest.raises(badugi.BadugiError, match="from the second draw on, and this is the second betting round"):
        small.table("rc/21/k", resolve=True)


def test_it_is_refused_without_the_memory(small, monkeypatch):
    monkeypatch.setattr(memory, "memory_available", lambda: 10**8)
    with pytest.raises(badugi.BadugiError, match=r"needs 0\.\d+ GB of memory"):
        small.table("rc/21/kk", resolve=True)


def test_it_runs_from_the_second_draw(monkeypatch):
    monkeypatch.setattr(resolving, "ITERATIONS", {3: 7})
    tiny = badugi.Abstraction.uniform(8, 1)
    spot = badugi.spot("tri", "tri", pot="4bb", start="draw2", cap=1, abstraction=tiny, iterations=3, progress=False)
    assert spot.query("A23x", "1", resolve=True).probabilities["draw1"] > 0.9
