"""Files that the release wrote still open, and mean what they meant."""

from functools import cache

import numpy as np
import pytest

import badugi

from . import answers

RELEASED = {name: answers.read(f"{name}.json") for name in ("whole", "spot")}
CHECKPOINT = answers.read("checkpoint.json")
CASES = [
    pytest.param(name, case, id=f"{name} {answers.label(case)}")
    for name, released in RELEASED.items()
    for case in released["cases"]
]


@cache
def load(name):
    return badugi.load(answers.DATA / f"{name}.badugi")


@pytest.mark.parametrize("name", RELEASED)
def test_the_rules_and_the_record_are_read(name):
    answers.check_description(load(name), RELEASED[name])


@pytest.mark.parametrize("name", RELEASED)
def test_the_exploitability_measures_the_same(name):
    assert answers.measured(load(name)) == pytest.approx(RELEASED[name]["measured_mbb"], abs=answers.TOLERANCE_MBB)


@pytest.mark.parametrize(("name", "case"), CASES)
def test_the_answer_is_the_same(name, case):
    answers.check(load(name), case)


def _badugis_to_nine(value):
    return len(value) == 4 and value[0] in "456789"


def _tris_to_seven(value):
    return len(value) == 3 and value[0] in "34567"


@pytest.mark.parametrize(
    ("history", "is_locked", "action"),
    [("01/bc/01", _badugis_to_nine, "check"), ("10/b", _tris_to_seven, "call")],
    ids=["with a range", "at a history"],
)
def test_a_stored_lock_binds_hands_that_never_get_there(history, is_locked, action):
    """The file has no rows for these hands, so only the lock's text keeps them from a better action."""
    table = load("spot").table(history)
    column = table.actions.index(action)
    tempted = table.absent & (table.ev_bb.max(axis=1) > table.ev_bb[:, column] + 0.1)
    locked = np.array([is_locked(value) for value in table.values])
    assert set(table.probabilities[tempted & locked, column]) == {1}
    assert table.probabilities[tempted & ~locked, column].min() == 0


@pytest.fixture(scope="module")
def resumed(tmp_path_factory):
    return answers.resume(CHECKPOINT["options"], tmp_path_factory.mktemp("resumed"), CHECKPOINT["iterations"][-1])


def test_the_checkpoint_resumes_where_it_stopped(resumed):
    strategy, iterations = resumed
    # Training from the start would reach the same figures.
    assert iterations == CHECKPOINT["iterations"]
    tolerance = answers.TOLERANCE_MBB if answers.TRAINS_ALIKE else 1000 * answers.LOOSE_TOLERANCE_BB
    assert answers.measured(strategy) == pytest.approx(CHECKPOINT["measured_mbb"], abs=tolerance)


@pytest.mark.parametrize("case", CHECKPOINT["cases"], ids=answers.label)
def test_the_resumed_answer_is_the_same(resumed, case):
    answers.check(resumed[0], case, trained=True)
