"""A fit brings a tilted strategy's tables closer to equilibrium in their model, and leaves its real play alone."""

import errno
import signal
from unittest import mock

import numpy as np
import pytest

from badugi.strategy import core_of, stored_strategy
from badugi_abstractions.card_model import Holdings
from badugi_game.cards import HAND_SIZE, N_CARDS, RANKS, SUITS
from badugi_game.errors import BadugiError
from badugi_game.notation.ranges import parse_range
from badugi_game.public_state import PublicState
from badugi_game.rules import Rules, mean_of_seats
from badugi_game.values import N_VALUES
from badugi_solver.evaluation.analysis import Analyst
from badugi_solver.evaluation.exploitability import BEST_RESPONSES, evs_below, root_evs_mbb
from badugi_solver.files import KeptElsewhere
from badugi_solver.masks import forbidden_bits
from badugi_solver.real_deck.dealing import hands_by_value
from badugi_solver.strategy import container
from badugi_solver.strategy.file import StrategyFile
from badugi_solver.training import fitting, memory, solve as training
from badugi_solver.training.backends import LocalBackend
from badugi_solver.training.planning import make_plan
from badugi_solver.training.problem import Problem
from badugi_solver.training.settings import Settings
from tests.solver.tilted import FIRST_DRAW, contents, solve_on, solve_tiny, tilted_plan, tiny


@pytest.fixture(scope="module", autouse=True)
def short_fits():
    with mock.patch.object(fitting, "FIT_ITERATIONS", 30):
        yield


@pytest.fixture(scope="module")
def fitted():
    return fitting.fit_tables(tiny(), Settings(threads=1, tilt=True), lambda: False)


def random_decisions(policy, n_hands):
    """Every action is as likely as any other, so most of these are rare or never reached."""
    rng = np.random.default_rng(0)
    for _ in range(n_hands):
        state = policy.start
        while not state.is_over:
            yield state
            state = state.play(state.legal_actions[rng.integers(policy.n_choices(state))])


def during_the_fit(event):
    def fit(*arguments):
        event()
        return fitting.fit_tables(*arguments)

    return mock.patch.object(training, "fit_tables", fit)


def test_real_cards_are_played_exactly_as_before_though_the_tables_change(fitted):
    before, after, n_changed = tiny().policy, fitted.policy, 0
    decks = np.random.default_rng(1).permuted(np.tile(np.arange(N_CARDS), (300, 1)), axis=1)
    for state in random_decisions(before, 150):
        holdings = Holdings(decks[:, :HAND_SIZE], decks[:, HAND_SIZE : state.seen[state.player]])
        assert np.array_equal(after.probabilities_of(state, holdings), before.probabilities_of(state, holdings))
        assert np.allclose(after.probabilities(state).sum(axis=0), 1)
        n_changed += not np.array_equal(after.probabilities(state), before.probabilities(state))
    assert n_changed > 100


def test_lookup_plays_a_real_hand_that_only_the_fitted_tables_drop_as_act_does(fitted):
    before, strategy, n_dropped = Analyst(tiny().policy), stored_strategy(fitted, "fitted"), 0
    cards, starts = hands_by_value()
    for history in ("cr", "ck", "rc", "crc"):
        state = fitted.policy.start.follow(history)
        came, comes = (
            analyst.model.by_value(analyst.beliefs(state).reach[state.player]) > 0
            for analyst in (before, core_of(strategy).analyst)
        )
        for value in np.flatnonzero(came & ~comes)[::10]:
            hand = "".join(RANKS[card >> 2] + SUITS[card & 3] for card in cards[starts[value]])
            advice = strategy.query(hand, history)
            (played,) = strategy.probabilities(history, cards[[starts[value]]])
            assert list(advice.probabilities.values()) == pytest.approx(played)
            assert "absent_hand" not in [note.code for note in advice.notes]
            n_dropped += 1
    assert n_dropped


def test_the_record_has_the_exact_error_of_the_tables_before_and_after(fitted):
    record, policy = fitted.record, fitted.policy
    measured = mean_of_seats(root_evs_mbb(policy, BEST_RESPONSES, evs_below(policy, BEST_RESPONSES, 1)))
    assert record.exploitability_mbb == record.convergence[-1][2] == pytest.approx(measured, abs=1e-3)
    assert record.settings["fit"]["before_mbb"] == tiny().record.exploitability_mbb
    assert record.seconds == tiny().record.seconds
    assert record.is_fitted and not tiny().record.is_fitted


def test_a_fit_lowers_the_error_against_either_seat():
    """So little training leaves most buckets to the tilt, and so free."""
    problem = Problem.dealt(FIRST_DRAW, np.array([parse_range("tri, J badugi-")] * 2))
    stored = solve_on(tilted_plan(problem, (2, 2, 2), 0, (21, 40)), problem, 100_000, iterations=8)
    fitted = fitting.fit_tables(stored, Settings(threads=1, tilt=True), lambda: False)
    assert np.subtract(stored.record.best_response_mbb, fitted.record.best_response_mbb).min() > 500


def test_a_fit_that_is_stopped_midway_gives_nothing_and_changes_nothing():
    state, answers = tiny().policy.start, iter([False] * 40 + [True])
    before = tiny().policy.probabilities(state.play("call"))
    assert fitting.fit_tables(tiny(), Settings(threads=1, tilt=True), lambda: next(answers)) is None
    assert np.array_equal(tiny().policy.probabilities(state.play("call")), before)


def test_locks_still_hold_in_the_tables(fitted):
    assert fitted.locks == tiny().locks
    n_barred = 0
    for state in random_decisions(fitted.policy, 40):
        before, after = (stored.policy.probabilities(state) for stored in (tiny(), fitted))
        bits = np.tile(forbidden_bits(state, fitted.locks), len(after[0]) // N_VALUES)
        barred = (bits >> np.arange(len(after))[:, None] & 1) == 1
        assert np.array_equal(after[barred], before[barred])
        n_barred += barred.sum()
    assert n_barred


def test_a_solve_fits_alike_on_any_threads_and_after_an_interrupt(fitted, tmp_path):
    output = tmp_path / "out.badugi"
    with during_the_fit(lambda: signal.raise_signal(signal.SIGINT)):
        cut_short = solve_tiny(output=output, fit_tables=True)
    assert contents(cut_short) == contents(StrategyFile.open(output)) == contents(tiny())
    resumed = solve_tiny(output=output, fit_tables=True, resume=True, threads=2)
    assert contents(resumed) == contents(StrategyFile.open(output)) == contents(fitted)
    with during_the_fit(lambda: pytest.fail("fitted twice")):
        assert solve_tiny(output=output, fit_tables=True, resume=True).record.is_fitted


@pytest.fixture
def unfitted(tmp_path):
    path = tmp_path / "out.badugi"
    path.write_bytes(tiny().container.data)
    return path


def test_force_does_not_train_anew_what_lacks_only_the_fit(unfitted, fitted):
    resumed = solve_tiny(
        lambda _: pytest.fail("trained anew"), output=unfitted, fit_tables=True, resume=True, force=True
    )
    assert contents(resumed) == contents(fitted)
    assert solve_tiny(output=unfitted, fit_tables=True, resume=True, force=True, iterations=2).record.iterations == 2


def test_a_tree_chosen_by_memory_leaves_room_for_the_fit():
    problem, allowed = Problem.dealt(PublicState.start(Rules(cap=2))), 1_100_000_000
    plans = (make_plan(problem, Settings(memory=allowed, fit_tables=fits), LocalBackend(1)) for fits in (True, False))
    with_fit, without = (memory.memory_to_fit(plan.total_cells) for plan in plans)
    assert 0.9 * allowed < with_fit <= allowed < without


def test_a_mapped_file_is_let_go_before_it_is_replaced(unfitted, fitted, monkeypatch):
    monkeypatch.setattr(container, "_READ_WHOLE_BYTES", 0)
    with mock.patch.object(training, "fit_tables", wraps=fitting.fit_tables) as fit:
        assert contents(solve_tiny(output=unfitted, fit_tables=True, resume=True)) == contents(fitted)
    assert fit.call_args.args[0].container.data.closed


def test_a_file_that_appears_during_the_fit_stays(unfitted):
    with during_the_fit(lambda: unfitted.write_text("mine")), pytest.raises(KeptElsewhere):
        solve_tiny(output=unfitted, fit_tables=True, resume=True)
    assert unfitted.read_text() == "mine"
    (beside,) = set(unfitted.parent.glob("*.badugi")) - {unfitted}
    assert StrategyFile.open(beside).record.is_fitted


def test_a_fit_that_cannot_be_written_leaves_the_strategy(unfitted, monkeypatch, capsys):
    monkeypatch.setattr(training, "write_when_there_is_room", mock.Mock(side_effect=OSError(errno.EIO, "I/O error")))
    with pytest.raises(BadugiError, match="I/O error"):
        solve_tiny(output=unfitted, fit_tables=True, resume=True)
    assert unfitted.read_bytes() == tiny().container.data and "--resume" in capsys.readouterr().err


def test_a_fit_without_the_memory_is_refused_before_training(monkeypatch):
    monkeypatch.setattr(memory, "_FIT_BYTES_PER_CELL", 10**9)
    with pytest.raises(BadugiError, match="--no-fit-tables") as raised:
        solve_tiny(lambda _: pytest.fail("the solve started"), fit_tables=True)
    assert raised.value.code == "too_little_memory_to_fit"
