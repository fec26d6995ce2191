"""A solve with tilts gives the same file however it is run."""

from functools import cache

import pytest

from badugi_solver.simd import simd_path
from badugi_solver.strategy.tilt import UNTILTED
from badugi_solver.training import sampled_deck, tilted_entries, tilted_regrets
from tests.solver.tilted import contents, solve_tiny, tiny


def test_the_solve_has_tilts_in_its_trunk_and_its_subgames():
    policy = tiny().policy
    tables = [policy.trunk, *map(policy.subgame, range(policy.layout.n_subgames))]
    is_tilted = [(table.tilts.records["thresholds"] != UNTILTED).any() for table in tables]
    assert is_tilted[0] and 2 < sum(is_tilted) < len(tables)


def test_any_thread_count_gives_the_same_file():
    assert contents(solve_tiny(threads=5)) == contents(tiny())


def test_avx2_and_portable_give_the_same_file(monkeypatch):
    if simd_path() != "avx2":
        pytest.skip("the AVX2 kernels are not in use")
    expected = contents(tiny())
    monkeypatch.setenv("BADUGI_SIMD", "portable")
    # The draws are counted by a kernel too, so each is made afresh.
    for module in (sampled_deck, tilted_entries, tilted_regrets):
        for name, function in vars(module).items():
            if hasattr(function, "cache_clear"):
                monkeypatch.setattr(module, name, cache(function.__wrapped__))
    assert contents(solve_tiny()) == expected


def test_a_resumed_solve_gives_the_same_file(tmp_path):
    seen, options = [], {"output": tmp_path / "out.badugi", "resume": True}
    stopped = solve_tiny(lambda progress: progress.iteration == 2, **options)
    assert (stopped.record.iterations, stopped.record.stopped_by) == (2, "interrupt")
    resumed = solve_tiny(lambda progress: seen.append(progress.iteration), threads=2, **options)
    assert seen == [3, 4]
    assert contents(resumed) == contents(tiny())
