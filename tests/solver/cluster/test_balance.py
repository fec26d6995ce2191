import pytest

from badugi_abstractions.shaping import adaptive_plan
from badugi_game.public_state import PublicState
from badugi_game.rules import Rules
from badugi_solver.cluster.balance import Worker, coordinator_bytes, share_out
from badugi_solver.training.memory import BASE_BYTES, memory_needed


@pytest.fixture(scope="module")
def plan():
    return adaptive_plan(PublicState.start(Rules(cap=2)), 100_000_000)


def test_work_follows_the_threads(plan):
    shares = share_out(plan, [Worker("a", 1), Worker("b", 1), Worker("c", 2)])
    assert sorted(index for share in shares for index in share.subgames) == list(range(len(plan.shapes)))
    parts = [plan.cells[share.subgames].sum() / plan.cells.sum() for share in shares]
    assert parts == pytest.approx([0.25, 0.25, 0.5], abs=0.02)


def test_a_fast_worker_with_little_memory_gets_only_what_fits(plan):
    room = BASE_BYTES + (memory_needed(plan, 1) - BASE_BYTES) / 4
    small, large = share_out(plan, [Worker("small", 8, room), Worker("large", 1)])
    assert small.peak_bytes <= room and large.fits
    assert 0.1 < plan.cells[small.subgames].sum() / plan.cells.sum() < 0.25


def test_too_little_memory_shows_in_the_shares(plan):
    room = BASE_BYTES + (memory_needed(plan, 1) - BASE_BYTES) / 3
    assert not all(share.fits for share in share_out(plan, [Worker(name, 1, room) for name in "ab"]))
    assert all(share.fits for share in share_out(plan, [Worker(name, 1, room) for name in "abcd"]))


def test_workers_without_a_subgame_are_left_out(plan):
    shares = share_out(plan, [Worker("tiny", 1, 1000), *(Worker(str(n), 1) for n in range(500))])
    assert [len(share.subgames) for share in shares] == [1] * len(plan.shapes)
    assert all(share.fits for share in shares)


def test_the_solving_process_holds_no_regrets(plan):
    assert coordinator_bytes(plan, True) < coordinator_bytes(plan, False) < BASE_BYTES + plan.cells.sum()
